"""Whole primary key columns. Other keyword arguments go to `mapped_column`."""

from typing import Any, Literal, TypeVar, overload
from uuid import UUID

from sqlalchemy.orm import MappedColumn, mapped_column

from rowkey._ids.typeid import TypeId
from rowkey._ids.ulid import Ulid
from rowkey._ids.unified import UnifiedId
from rowkey._orm.counted import Allocated, Counted, Counters, Leased
from rowkey.sqlalchemy import _compat, _statements
from rowkey.sqlalchemy import _counters as counters
from rowkey.sqlalchemy import _types as types
from rowkey.sqlalchemy._identity import KeyIdentity

Id = TypeVar("Id", bound=TypeId)

_UNSAID: Any = None
"""Type checkers learn from the type of `init` that a dataclass leaves the key out."""


def allocated_key(
    allocator: Counters | None = None,
    *,
    bits: int = 64,
    init: Literal[False] = _UNSAID,
    **options: Any,
) -> MappedColumn[int]:
    """1, 2, 3, ..., known before the INSERT.

    On PostgreSQL the keys come from the column's own identity. Elsewhere they come from a counter
    in the model's database, and with `allocator` from that.
    """
    return _key(types.IntegerKeyType(bits), init, options, Allocated(allocator, bits))


def snowflake_key(
    allocator: Counters | None = None, *, init: Literal[False] = _UNSAID, **options: Any
) -> MappedColumn[int]:
    """A Snowflake, unique in the model's own database, or among all the users of `allocator`."""
    return _key(types.SnowflakeType(), init, options, Leased(allocator))


def unified_key(
    *, compact: bool = False, init: Literal[False] = _UNSAID, **options: Any
) -> MappedColumn[UnifiedId]:
    """A random `UnifiedId`, made when the object is built."""
    return _key(types.UnifiedIdType(compact), init, options)


def comb_key(
    *, compact: bool = False, init: Literal[False] = _UNSAID, **options: Any
) -> MappedColumn[UUID]:
    """A `uuid.UUID` from `comb`, made when the object is built."""
    return _key(types.CombType(compact), init, options)


def sqlserver_comb_key(
    *, compact: bool = False, init: Literal[False] = _UNSAID, **options: Any
) -> MappedColumn[UUID]:
    """A `uuid.UUID` from `sqlserver_comb`, made when the object is built."""
    return _key(types.SqlServerCombType(compact), init, options)


def uuid7_key(
    *, compact: bool = False, init: Literal[False] = _UNSAID, **options: Any
) -> MappedColumn[UUID]:
    """A `uuid.UUID` from `uuid7`, made when the object is built."""
    return _key(types.UuidType(compact), init, options)


def ulid_key(
    *, compact: bool = False, init: Literal[False] = _UNSAID, **options: Any
) -> MappedColumn[Ulid]:
    """A `Ulid`, made when the object is built."""
    return _key(types.UlidType(compact), init, options)


@overload
def typeid_key(
    of: type[Id], *, compact: bool = False, init: Literal[False] = _UNSAID, **options: Any
) -> MappedColumn[Id]: ...


@overload
def typeid_key(
    of: str, *, compact: bool = False, init: Literal[False] = _UNSAID, **options: Any
) -> MappedColumn[TypeId]: ...


def typeid_key(
    of: type[TypeId] | str, *, compact: bool = False, init: Literal[False] = _UNSAID, **options: Any
) -> MappedColumn[Any]:
    """A `TypeId`, made when the object is built. `of` is a `TypeId` subclass, or a prefix."""
    return _key(types.TypeIdType(of, compact), init, options)


def _key(
    column_type: types.KeyColumnType,
    init: bool | None,
    options: dict[str, Any],
    counted: Counted | None = None,
) -> MappedColumn[Any]:
    _statements.watch_statements()
    given: dict[str, Any] = {"primary_key": True, "autoincrement": False} | options
    if isinstance(column_type, types.IdType):
        source: Any = column_type._source
        default: Any = lambda: source.new()  # noqa: E731 (SQLAlchemy reads the signature)
    else:
        source, default = counted, _statements.column_default
    given["info"] = {**options.get("info", {}), counters.SOURCE: source}
    is_own_key = counted is not None and counted.may_use_sequence(given["primary_key"])
    identity = [KeyIdentity()] if is_own_key and "server_default" not in options else []
    given |= {} if init is None else {"init": init}
    column = mapped_column(column_type, *identity, insert_default=default, **given)
    if not given.keys() & {"init", "default", "default_factory"}:
        _compat.leave_out_of_init(column)
    return column
