"""Give objects their keys before the INSERT is planned.

A column default alone would do, but SQLAlchemy then inserts row by row wherever it cannot have the
keys returned.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import partial
from typing import Any, TypeAlias
from uuid import UUID
from weakref import WeakKeyDictionary

from sqlalchemy import Column, Connection, Table, event, inspect
from sqlalchemy.orm import Mapper, Session, scoped_session

from rowkey._keys import spellings
from rowkey._keys.sources import Generated
from rowkey._orm.assigning import Share, as_integer, assign, assign_ahead, take_back
from rowkey._runtime import checks
from rowkey.errors import WrongTypeError
from rowkey.sqlalchemy import _compat, _statements
from rowkey.sqlalchemy._counters import SOURCE, source_of
from rowkey.sqlalchemy._types import IdType

KeyColumns: TypeAlias = list[tuple[str, Column[Any]]]
"""Each with its attribute's name."""
Groups: TypeAlias = dict[tuple[Connection | None, Column[Any], str], list[dict[str, Any]]]
"""Rows by the connection that they go to, their key column, and its attribute."""

_ASSIGNED = "rowkey_assigned"
_key_columns: "WeakKeyDictionary[type, KeyColumns]" = WeakKeyDictionary()


@event.listens_for(Mapper, "after_mapper_constructed")
def _find_key_columns(mapper: Mapper[Any], cls: type) -> None:
    owners = [mapper] if mapper.concrete else mapper.iterate_to_root()
    found = {
        attribute: column
        for owner in owners
        for attribute, column in owner.columns.items()
        if isinstance(column, Column) and SOURCE in column.info
    }.items()
    if found:
        _key_columns[cls] = list(found)
    for attribute, column in found:
        if isinstance(source := column.info[SOURCE], Generated):
            _generate_when_built(cls, attribute, source)


def _generate_when_built(cls: type, attribute: str, source: Generated[Any]) -> None:
    new, parse = source.new, spellings.parser(source.type)
    # These two set every field in __init__, to None if it was not passed.
    fields = getattr(cls, "__dataclass_fields__", {})
    through_init = attribute in getattr(cls, "model_fields", ()) or (
        attribute in fields and fields[attribute].init and fields[attribute].kw_only
    )

    @event.listens_for(cls, "init")
    def generate(instance: object, arguments: object, keywords: dict[str, object]) -> None:
        given = keywords.get(attribute)
        if through_init or attribute in keywords:
            keywords[attribute] = new() if given is None else _parsed(parse, given)
        else:
            instance.__dict__[attribute] = new()


def _parsed(parse: Callable[[Any], object], value: object) -> object:
    """The session knows an object by the exact value of its key."""
    return parse(value) if isinstance(value, str | UUID | int) else value


@event.listens_for(Mapper, "mapper_configured")
def _parse_keys_when_set(mapper: Mapper[Any], cls: type) -> None:
    """Only now has each foreign key its type."""
    for column in mapper.primary_key:
        if isinstance(column.type, IdType):
            attribute = mapper.get_property_by_column(column).key
            setter = partial(_parse_what_is_set, column.type._parse)
            event.listen(getattr(cls, attribute), "set", setter, retval=True, raw=True)
            if attribute in getattr(cls, "model_fields", ()):
                _parse_in_setattr(cls, attribute, column.type._parse)


def _parse_in_setattr(cls: Any, attribute: str, parse: Callable[[Any], object]) -> None:
    """SQLModel sets an attribute twice, and the second time as it was given."""
    set_attribute = cls.__setattr__

    def __setattr__(self: object, name: str, value: object) -> None:
        set_attribute(self, name, _parsed(parse, value) if name == attribute else value)

    cls.__setattr__ = __setattr__


def _parse_what_is_set(
    parse: Callable[[Any], object], state: object, value: object, old: object, initiator: object
) -> object:
    return _parsed(parse, value)


def _grouped(
    session: Session, objects: Iterable[object], columns_of: Callable[[type], KeyColumns]
) -> Groups:
    by_class: dict[type, list[object]] = defaultdict(list)
    for instance in objects:
        by_class[type(instance)].append(instance)
    groups: Groups = defaultdict(list)
    for cls, members in by_class.items():
        for attribute, column in columns_of(cls):
            mapper: Mapper[Any] = inspect(cls).base_mapper
            if isinstance(column.info.get(SOURCE), Generated):
                groups[None, column, attribute] += map(vars, members)
            elif choose := session.connection_callable:  # A sharded session chooses by the object.
                for each in members:
                    groups[choose(mapper, each), column, attribute].append(vars(each))
            else:
                connection = session.connection({"mapper": mapper})
                groups[connection, column, attribute] += map(vars, members)
    return groups


def _shares(groups: Groups) -> list[Share]:
    shares = []
    for (connection, column, attribute), rows in groups.items():
        if connection is None:
            shares.append(Share(column.info[SOURCE], attribute, rows))
            continue
        for row in rows:
            if isinstance(row.get(attribute), str):  # The session knows an object by its exact key.
                row[attribute] = as_integer(row[attribute])
        shares.append(Share(source_of(connection, column), attribute, rows))
    return shares


@event.listens_for(Session, "before_flush")
def _assign_missing_keys(session: Session, flush: object, instances: object) -> None:
    if not (groups := _grouped(session, session.new, lambda cls: _key_columns.get(cls, []))):
        return
    vars(session)[_ASSIGNED] = assigned = assign(_shares(groups))
    for _, attribute, rows in assigned:
        if rows and rows[0].get(attribute) is None:
            for row in rows:
                row[attribute] = _statements.DEFAULT
    for (connection, column, attribute), rows in groups.items():
        if connection is not None:
            _statements.note(connection, column, [row[attribute] for row in rows])


@event.listens_for(Session, "after_flush")
def _keep_keys(session: Session, flush: object) -> None:
    vars(session).pop(_ASSIGNED, None)


@event.listens_for(Session, "after_soft_rollback")
def _take_back_keys_of_a_failed_flush(session: Session, transaction: object) -> None:
    take_back(vars(session).pop(_ASSIGNED, ()))


def assign_keys(session: Session | scoped_session[Session], objects: Iterable[object]) -> None:
    """Give unsaved objects their keys now, in one round trip for each table.

    A whole graph can then be built, and inserted in bulk. The objects may be of several classes,
    and those that have a key keep it. They are not added to the session. On PostgreSQL it also
    serves stock identity and serial keys. Under asyncio, call
    `await session.run_sync(assign_keys, objects)`.
    """
    own = session() if isinstance(session, scoped_session) else session
    if not isinstance(own, Session):
        raise checks.wrong_type("the session", "a Session (an async one has run_sync)", session)
    members = list(objects)  # Making them may begin a transaction.
    was_in_transaction = own.in_transaction()
    with nullcontext() if was_in_transaction else own.begin():
        groups = _grouped(own, members, _columns_to_assign)
        autocommits = any(each and _compat.autocommits(each) for each, _, _ in groups)
        assign_ahead(_shares(groups), was_in_transaction and not autocommits)


def _columns_to_assign(cls: type) -> KeyColumns:
    mapper: object = inspect(cls, raiseerr=False)
    if not isinstance(mapper, Mapper):
        raise WrongTypeError(f"an object to give a key must be mapped, and {cls.__name__} is not")
    ours = _key_columns.get(cls, [])
    table = (mapper if mapper.concrete else mapper.base_mapper).local_table
    stock = table.autoincrement_column if isinstance(table, Table) else None
    return ours if stock is None else [*ours, (mapper.get_property_by_column(stock).key, stock)]
