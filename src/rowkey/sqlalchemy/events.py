"""Give objects their keys before the INSERT is planned.

A column default alone would do, but SQLAlchemy then inserts row by row wherever it cannot have the
keys returned.
"""

from collections import defaultdict
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import Column, Connection, Engine, event
from sqlalchemy.orm import Mapper, Session, object_mapper

from rowkey.ids.kinds import Kind
from rowkey.orm import AllocatedKeys, highest
from rowkey.sqlalchemy import counters

_key_columns: "WeakKeyDictionary[type, list[tuple[str, Column[Any]]]]" = WeakKeyDictionary()


@event.listens_for(Mapper, "after_mapper_constructed")
def _find_key_columns(mapper: Mapper[Any], cls: type) -> None:
    owners = [mapper] if mapper.concrete else mapper.iterate_to_root()
    found = {
        attribute: column
        for owner in owners
        for attribute, column in owner.columns.items()
        if isinstance(column, Column) and counters.MAKER in column.info
    }.items()
    if found:
        _key_columns[cls] = list(found)
    for attribute, column in found:
        if isinstance(maker := column.info[counters.MAKER], Kind):
            _generate_when_built(cls, attribute, maker)


def _generate_when_built(cls: type, attribute: str, kind: Kind) -> None:
    new, parse = kind.new, kind.parse
    # These two set every field in __init__, to None if it was not passed.
    fields = getattr(cls, "__dataclass_fields__", {})
    through_init = attribute in getattr(cls, "model_fields", ()) or (
        attribute in fields and fields[attribute].init and fields[attribute].kw_only
    )

    @event.listens_for(cls, "init")
    def generate(instance: Any, arguments: Any, keywords: dict[str, Any]) -> None:
        given = keywords.get(attribute)
        if through_init or attribute in keywords:
            # Parsed, since the session knows an object by the exact value of its key.
            keywords[attribute] = new() if given is None else _parsed(parse, given)
        else:
            instance.__dict__[attribute] = new()


def _parsed(parse: Any, value: Any) -> Any:
    return parse(value) if isinstance(value, str) else value


@event.listens_for(Session, "before_flush")
def _assign_missing_keys(session: Session, flush: Any, instances: Any) -> None:
    by_class: dict[type, list[Any]] = defaultdict(list)
    for instance in session.new:
        by_class[type(instance)].append(instance)
    batches = []
    for cls, objects in by_class.items():
        for attribute, column in _key_columns.get(cls, ()):
            for maker, members in _makers(session, column, objects):
                rows = [instance.__dict__ for instance in members]
                batches.append((maker, attribute, rows))
                if isinstance(maker, AllocatedKeys):
                    maker.skip_past(highest([row.get(attribute) for row in rows]))
    # Only now, since a subclass may have had an explicit key for the same table.
    for maker, attribute, rows in batches:
        keyless = [row for row in rows if row.get(attribute) is None]
        made = [maker.new() for _ in keyless] if type(maker) is Kind else maker.many(len(keyless))
        for row, key in zip(keyless, made, strict=True):
            row[attribute] = key


def _makers(session: Session, column: Column[Any], objects: list[Any]) -> list[tuple[Any, Any]]:
    """What makes the keys of these objects of one class, each with its share of them."""
    if isinstance(kind := column.info[counters.MAKER], Kind):
        return [(kind, objects)]
    mapper = object_mapper(objects[0]).base_mapper
    if choose := session.connection_callable:  # A sharded session chooses by the instance.
        return [(counters.keys_of(choose(mapper, each), column), [each]) for each in objects]
    return [(counters.keys_of(session.connection({"mapper": mapper}), column), objects)]


@cache
def watch_statements() -> None:
    """Notice explicit keys in Core and bulk statements, which no session event reports."""
    event.listen(Engine, "before_cursor_execute", _skip_past_explicit_keys)


def _skip_past_explicit_keys(
    connection: Connection, cursor: Any, statement: str, parameters: Any, context: Any, many: bool
) -> None:
    if context is not None and (context.isinsert or context.isupdate):
        counters.skip_past_explicit_keys(context)
