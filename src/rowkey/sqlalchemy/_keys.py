"""Whole primary key columns. Keyword arguments go to `mapped_column`."""

from typing import Any, TypeVar
from uuid import UUID

from sqlalchemy.orm import MappedColumn, mapped_column

from rowkey._ids.typeid import TypeId
from rowkey._ids.ulid import Ulid
from rowkey._ids.unified import UnifiedId
from rowkey._keys import kinds
from rowkey._keys.sources import Generated
from rowkey._orm.counted import Allocated, Counted, Counters, Leased
from rowkey.sqlalchemy import _compat, _statements
from rowkey.sqlalchemy import _counters as counters
from rowkey.sqlalchemy import _types as types
from rowkey.sqlalchemy._identity import KeyIdentity

Id = TypeVar("Id", bound=TypeId)


def allocated_key(
    allocator: Counters | None = None, *, bits: int = 64, **options: Any
) -> MappedColumn[int]:
    """1, 2, 3, ..., known before the INSERT.

    On PostgreSQL the keys come from the column's own identity. Elsewhere they come from a counter
    in the model's database, and with `allocator` from that.
    """
    return _key(types.IntegerKeyType(bits), Allocated(allocator, bits), options)


def snowflake_key(allocator: Counters | None = None, **options: Any) -> MappedColumn[int]:
    """A Snowflake, unique in the model's own database, or among all the users of `allocator`."""
    return _key(types.IntegerKeyType(), Leased(allocator), options)


def unified_key(**options: Any) -> MappedColumn[UnifiedId]:
    """A random `UnifiedId`, made when the object is built."""
    return _key(types.UnifiedIdType(), kinds.UNIFIED, options)


def comb_key(**options: Any) -> MappedColumn[UUID]:
    """A `uuid.UUID` from `comb`, made when the object is built."""
    return _key(types.UuidType(), kinds.COMB, options)


def sqlserver_comb_key(**options: Any) -> MappedColumn[UUID]:
    """A `uuid.UUID` from `sqlserver_comb`, made when the object is built."""
    return _key(types.SqlServerCombType(), kinds.SQLSERVER_COMB, options)


def uuid7_key(**options: Any) -> MappedColumn[UUID]:
    """A `uuid.UUID` from `uuid7`, made when the object is built."""
    return _key(types.UuidType(), kinds.UUID7, options)


def ulid_key(**options: Any) -> MappedColumn[Ulid]:
    """A `Ulid`, made when the object is built."""
    return _key(types.UlidType(), kinds.ULID, options)


def typeid_key(of: type[Id] | str, **options: Any) -> MappedColumn[Id]:
    """A `TypeId`, made when the object is built. `of` is a `TypeId` subclass, or a prefix."""
    return _key(types.TypeIdType(of), kinds.typeid_source(of), options)


def _key(
    column_type: types.KeyColumnType, source: Generated[Any] | Counted, options: dict[str, Any]
) -> MappedColumn[Any]:
    _statements.watch_statements()
    if isinstance(source, Counted):
        default: Any = _statements.column_default
    else:
        default = lambda: source.new()  # noqa: E731 (SQLAlchemy reads the signature)
    given: dict[str, Any] = {"primary_key": True, "autoincrement": False} | options
    given["info"] = {**options.get("info", {}), counters.SOURCE: source}
    is_own_key = isinstance(source, Counted) and source.may_use_sequence(given["primary_key"])
    identity = [KeyIdentity()] if is_own_key and "server_default" not in options else []
    column = mapped_column(column_type, *identity, insert_default=default, **given)
    if not options.keys() & {"init", "default", "default_factory"}:
        _compat.leave_out_of_init(column)
    return column
