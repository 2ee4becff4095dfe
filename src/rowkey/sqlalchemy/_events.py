"""Give objects their keys before the INSERT is planned.

A column default alone would do, but SQLAlchemy then inserts row by row wherever it cannot have the
keys returned.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import Column, Connection, Engine, event
from sqlalchemy.orm import Mapper, Session, object_mapper

from rowkey._keys.sources import Generated
from rowkey._orm.assigning import Share, assign
from rowkey.sqlalchemy import _counters as counters

_key_columns: "WeakKeyDictionary[type, list[tuple[str, Column[Any]]]]" = WeakKeyDictionary()


@event.listens_for(Mapper, "after_mapper_constructed")
def _find_key_columns(mapper: Mapper[Any], cls: type) -> None:
    owners = [mapper] if mapper.concrete else mapper.iterate_to_root()
    found = {
        attribute: column
        for owner in owners
        for attribute, column in owner.columns.items()
        if isinstance(column, Column) and counters.SOURCE in column.info
    }.items()
    if found:
        _key_columns[cls] = list(found)
    for attribute, column in found:
        if isinstance(source := column.info[counters.SOURCE], Generated):
            _generate_when_built(cls, attribute, source)


def _generate_when_built(cls: type, attribute: str, source: Generated[Any]) -> None:
    new, parse = source.new, source.type.parse
    # These two set every field in __init__, to None if it was not passed.
    fields = getattr(cls, "__dataclass_fields__", {})
    through_init = attribute in getattr(cls, "model_fields", ()) or (
        attribute in fields and fields[attribute].init and fields[attribute].kw_only
    )

    @event.listens_for(cls, "init")
    def generate(instance: object, arguments: object, keywords: dict[str, Any]) -> None:
        given = keywords.get(attribute)
        if through_init or attribute in keywords:
            # Parsed, since the session knows an object by the exact value of its key.
            keywords[attribute] = new() if given is None else _parsed(parse, given)
        else:
            instance.__dict__[attribute] = new()


def _parsed(parse: Callable[[str], object], value: object) -> object:
    return parse(value) if isinstance(value, str) else value


@event.listens_for(Session, "before_flush")
def _assign_missing_keys(session: Session, flush: object, instances: object) -> None:
    by_class: dict[type, list[object]] = defaultdict(list)
    for instance in session.new:
        by_class[type(instance)].append(instance)
    assign(
        [
            share
            for cls, objects in by_class.items()
            for attribute, column in _key_columns.get(cls, ())
            for share in _shares(session, attribute, column, objects)
        ]
    )


def _shares(
    session: Session, attribute: str, column: Column[Any], objects: list[object]
) -> list[Share]:
    """The objects are of one class."""
    rows = [vars(each) for each in objects]
    if isinstance(source := column.info[counters.SOURCE], Generated):
        return [Share(source, attribute, rows)]
    mapper = object_mapper(objects[0]).base_mapper
    if choose := session.connection_callable:  # A sharded session chooses by the instance.
        return [
            Share(counters.source_of(choose(mapper, each), column), attribute, [vars(each)])
            for each in objects
        ]
    return [
        Share(counters.source_of(session.connection({"mapper": mapper}), column), attribute, rows)
    ]


@cache
def watch_statements() -> None:
    """Notice explicit keys in Core and bulk statements, which no session event reports."""
    event.listen(Engine, "before_cursor_execute", _skip_past_explicit_keys)


def _skip_past_explicit_keys(
    connection: Connection,
    cursor: object,
    statement: str,
    parameters: object,
    context: Any,
    many: bool,
) -> None:
    if context is not None and (context.isinsert or context.isupdate):
        counters.skip_past_explicit_keys(context)
