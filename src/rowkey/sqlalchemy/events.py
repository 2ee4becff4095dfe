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
from rowkey.orm import Counted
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
    groups: dict[tuple[Any, str, Column[Any]], list[dict[str, Any]]] = defaultdict(list)
    connections: dict[type, Connection] = {}
    for instance in session.new:
        cls = type(instance)
        for attribute, column in _key_columns.get(cls, ()):
            maker = column.info[counters.MAKER]
            if isinstance(maker, Counted):
                if cls not in connections or session.connection_callable:
                    connections[cls] = _connection_for(session, instance)
                groups[connections[cls], attribute, column].append(instance.__dict__)
            elif instance.__dict__.get(attribute) is None:
                instance.__dict__[attribute] = maker.new()
    for (connection, attribute, column), rows in groups.items():
        keys = counters.keys_of(connection, column)
        keys.skip_past(counters.highest(row.get(attribute) for row in rows))
        for row in rows:
            if row.get(attribute) is None:
                row[attribute] = keys.new()


def _connection_for(session: Session, instance: object) -> Connection:
    mapper = object_mapper(instance).base_mapper
    if session.connection_callable:  # A sharded session chooses by the instance.
        return session.connection_callable(mapper, instance)
    return session.connection(bind_arguments={"mapper": mapper})


@cache
def watch_statements() -> None:
    """Notice explicit keys in Core and bulk statements, which no session event reports."""
    event.listen(Engine, "before_cursor_execute", _skip_past_explicit_keys)


def _skip_past_explicit_keys(
    connection: Connection, cursor: Any, statement: str, parameters: Any, context: Any, many: bool
) -> None:
    if context is not None and (context.isinsert or context.isupdate):
        counters.skip_past_explicit_keys(context)
