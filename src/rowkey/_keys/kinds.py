"""The table of kinds: the names that users give to sources of keys. Only this file tests one."""

from __future__ import annotations

from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from rowkey._ids.comb import Comb, comb, comb_batches
from rowkey._ids.sqlserver import sqlserver_batches, sqlserver_comb
from rowkey._ids.typeid import TypeId
from rowkey._ids.ulid import Ulid
from rowkey._ids.unified import UnifiedId, unified_batches
from rowkey._ids.version7 import uuid7, uuid7_batches
from rowkey._keys import types
from rowkey._keys.sources import AllocatedKeys, Generated, KeySource, SnowflakeKeys
from rowkey._runtime import checks
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    from rowkey._allocation.sequence import Sequence
    from rowkey._ids.snowflake.generator import Snowflake

UNIFIED = Generated(types.UNIFIED, UnifiedId.new, unified_batches)
COMB = Generated(types.COMB_UUID, comb, comb_batches)
SQLSERVER_COMB = Generated(types.GUID, sqlserver_comb, sqlserver_batches)
UUID7 = Generated(types.PLAIN_UUID, uuid7, uuid7_batches)
ULID = Generated(types.ULID, Ulid.new, uuid7_batches)


def typeid_source(prefix: str | type[TypeId]) -> Generated[TypeId]:
    key_type = types.typeid_type(prefix)
    return Generated(key_type, partial(key_type.cls.new, key_type.prefix), uuid7_batches)


class Stamp(NamedTuple):
    """Where a 128-bit id holds its 48 bits of Unix milliseconds."""

    shift: int
    only_in_version_7: bool


class Kind(NamedTuple):
    """A source of keys, with what is true of all that it makes."""

    name: str
    source: KeySource[Any]
    stamp: Stamp | None = None
    is_scattered: bool = False
    """Whether new keys land all over an index that sorts by their bytes."""
    is_counted: bool = False
    """Whether they count up one by one."""

    @property
    def type(self) -> types.KeyType[Any]:
        return self.source.type


def _typeid_kind(prefix: str | type[TypeId]) -> Kind:
    return Kind("typeid", typeid_source(prefix), Stamp(80, True))


KINDS = {
    kind.name: kind
    for kind in (
        Kind("unified", UNIFIED, is_scattered=True),
        Kind("comb", COMB),
        Kind("sqlserver-comb", SQLSERVER_COMB, Stamp(0, False), is_scattered=True),
        Kind("uuid7", UUID7, Stamp(80, True)),
        Kind("ulid", ULID, Stamp(80, False)),
        _typeid_kind(""),
        Kind("snowflake", KeySource(types.INTEGER)),
    )
}

KindLike: TypeAlias = "str | type[UnifiedId | Ulid | TypeId] | Comb | Sequence | Snowflake | Kind"


def kind_of(kind: KindLike, prefix: str | None = None) -> Kind:
    """The kind that a name, an id class or a generator stands for."""
    if prefix is not None:
        if kind != "typeid":
            raise InvalidValueError("only the kind typeid takes a prefix")
        return _typeid_kind(prefix)
    if isinstance(kind, Kind):
        return kind
    if isinstance(kind, str):
        if kind not in KINDS:
            raise InvalidValueError(f"unknown kind {checks.quote(kind)}: use {', '.join(KINDS)}")
        return KINDS[kind]
    if isinstance(kind, Comb):
        return Kind("comb", Generated(types.COMB_UUID, kind.new, kind._batches))
    if isinstance(kind, type) and issubclass(kind, TypeId):
        return _typeid_kind(kind)
    if kind is UnifiedId or kind is Ulid:
        return KINDS["unified" if kind is UnifiedId else "ulid"]
    sequences, snowflakes = _classes_with_a_store()
    if isinstance(kind, sequences):
        return Kind("allocated", AllocatedKeys(kind), is_counted=True)
    if isinstance(kind, snowflakes):
        return Kind("snowflake", SnowflakeKeys(kind))
    raise checks.wrong_type("a kind", "a name, an id class, a sequence or a Snowflake", kind)


@cache
def _classes_with_a_store() -> tuple[type[Sequence], type[Snowflake]]:
    """The allocator takes longer to load than all the other kinds."""
    from rowkey._allocation.sequence import Sequence
    from rowkey._ids.snowflake.generator import Snowflake

    return Sequence, Snowflake
