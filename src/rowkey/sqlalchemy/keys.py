"""Whole primary key columns. Keyword arguments go to `mapped_column`."""

from typing import Any, TypeVar
from uuid import UUID

from sqlalchemy.orm import MappedColumn, mapped_column

from rowkey.ids.kinds import KINDS, Kind
from rowkey.ids.typeid import TypeId
from rowkey.ids.ulid import Ulid
from rowkey.ids.unified import UnifiedId
from rowkey.orm import Counted, Source
from rowkey.sqlalchemy import counters, events, types

Id = TypeVar("Id", bound=TypeId)


def allocated_key(
    allocator: Source | None = None, *, bits: int = 64, **options: Any
) -> MappedColumn[int]:
    """1, 2, 3, ... from a counter in the model's own database, or from `allocator`."""
    return _key(types.IntegerKeyType(bits), Counted.checked(False, allocator, bits), options)


def snowflake_key(allocator: Source | None = None, **options: Any) -> MappedColumn[int]:
    """Unique in the model's own database, or among all the users of `allocator`."""
    return _key(types.IntegerKeyType(), Counted.checked(True, allocator), options)


def unified_key(**options: Any) -> MappedColumn[UnifiedId]:
    return _key(types.UnifiedIdType(), KINDS["unified"], options)


def comb_key(**options: Any) -> MappedColumn[UUID]:
    return _key(types.UuidType(), KINDS["comb"], options)


def sqlserver_comb_key(**options: Any) -> MappedColumn[UUID]:
    return _key(types.SqlServerCombType(), KINDS["sqlserver-comb"], options)


def uuid7_key(**options: Any) -> MappedColumn[UUID]:
    return _key(types.UuidType(), KINDS["uuid7"], options)


def ulid_key(**options: Any) -> MappedColumn[Ulid]:
    return _key(types.UlidType(), KINDS["ulid"], options)


def typeid_key(of: type[Id] | str, **options: Any) -> MappedColumn[Id]:
    """`of` is a `TypeId` subclass, or a prefix."""
    column_type = types.TypeIdType(of)
    return _key(column_type, column_type.kind, options)


def _key(
    column_type: types.KeyType, maker: Kind | Counted, options: dict[str, Any]
) -> MappedColumn[Any]:
    if isinstance(maker, Counted):
        events.watch_statements()
        default: Any = counters.column_default
    else:
        default = lambda: maker.new()  # noqa: E731 (SQLAlchemy reads the signature)
    given: dict[str, Any] = {"primary_key": True, "autoincrement": False} | options
    given["info"] = {**options.get("info", {}), counters.MAKER: maker}
    column = mapped_column(column_type, insert_default=default, **given)
    if not options.keys() & {"init", "default", "default_factory"}:
        # `init=False` is what a dataclass needs, but any other class refuses it as an argument.
        column._attribute_options = column._attribute_options._replace(dataclasses_init=False)
    return column
