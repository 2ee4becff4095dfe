"""The table of kinds: how each is made, parsed and stored. Every integration reads it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple, NoReturn, TypeAlias
from uuid import UUID

from rowkey.allocation.sequence import Sequence
from rowkey.codecs import text as formats
from rowkey.errors import InvalidValueError
from rowkey.ids import batches, typeid
from rowkey.ids.comb import Comb, comb, comb_batches
from rowkey.ids.snowflake import Snowflake
from rowkey.ids.sqlserver import sqlserver_batches, sqlserver_comb
from rowkey.ids.typeid import TypeId
from rowkey.ids.ulid import Ulid
from rowkey.ids.unified import UnifiedId, unified_batches
from rowkey.ids.uuids import parse_uuid
from rowkey.ids.version7 import uuid7, uuid7_batches
from rowkey.runtime import checks


def _same(value: Any) -> Any:
    return value


class Kind(NamedTuple):
    name: str
    type: type[Any]
    width: int
    """Bytes in the stored form: 8 for a signed integer, 16 for a UUID."""
    new: Callable[[], Any]
    batches: Callable[[int], Iterator[batches.Batch]]
    parse: Callable[[Any], Any]
    """The id, from itself, its text or its stored form."""
    format: formats.TextFormat | None
    """`None` where the text is a decimal number."""
    to_stored: Callable[[Any], Any] = _same
    from_stored: Callable[[Any], Any] = _same
    head: bytes = b""
    """What stands before the formatted text."""

    @property
    def prefix(self) -> str:
        """A TypeID's, and empty for the other kinds."""
        return self.head.decode().removesuffix("_")


KindLike: TypeAlias = str | type[UnifiedId | Ulid | TypeId] | Comb | Sequence | Snowflake | Kind


def parse_integer(value: Any) -> int:
    """A BIGINT or its decimal text. `int` alone would take "1_0", "+1" and Arabic digits."""
    if type(value) is int and checks.INT64_MIN <= value <= checks.INT64_MAX:
        return value
    if isinstance(value, str):
        text = value.strip(formats.WHITE_SPACE)
        if not re.fullmatch(r"-?[0-9]{1,20}", text):
            raise InvalidValueError(
                f"{checks.quote(value)} is not an integer key: expected up to 19 digits"
            )
        value = int(text)
    return checks.integer("an integer key", value, checks.INT64_MIN, checks.INT64_MAX)


def _needs_a_store(*arguments: object) -> NoReturn:
    raise InvalidValueError(
        "Snowflakes need a store for their worker numbers: pass Snowflake(Allocator(url))"
    )


def _uuid_kind(name: str, new: Callable[[], UUID], bulk: Callable[[int], Any]) -> Kind:
    return Kind(name, UUID, 16, new, bulk, parse_uuid, formats.UUID, from_stored=parse_uuid)


def _integer_kind(name: str, new: Callable[[], int], bulk: Callable[[int], Any]) -> Kind:
    return Kind(name, int, 8, new, bulk, parse_integer, None)


def typeid_kind(prefix: str | type[TypeId]) -> Kind:
    """Only the UUID is stored, so one column has one prefix."""
    if isinstance(prefix, type) and issubclass(prefix, TypeId):
        cls, fixed = prefix, prefix.PREFIX or ""
    else:
        cls, fixed = TypeId, typeid.checked_prefix(prefix)
    from_uuid = partial(cls.from_uuid, prefix=fixed) if cls is TypeId else cls.from_uuid

    def parse(value: Any) -> TypeId:
        if isinstance(value, UUID):
            return from_uuid(value)
        parsed = cls(value)
        if cls.PREFIX is None and parsed.prefix != fixed:
            fault = f"expected the prefix {fixed!r}, found {parsed.prefix!r}"
            raise InvalidValueError(f"{checks.quote(value)} is a TypeID of another type: {fault}")
        return parsed

    return Kind(
        "typeid",
        cls,
        16,
        partial(cls.new, fixed),
        uuid7_batches,
        parse,
        formats.TYPEID,
        attrgetter("uuid"),
        from_uuid,
        typeid.head(fixed).encode(),
    )


KINDS = {
    kind.name: kind
    for kind in (
        Kind(
            "unified",
            UnifiedId,
            8,
            UnifiedId.new,
            unified_batches,
            UnifiedId,
            formats.UNIFIED,
            int,
            UnifiedId,
        ),
        _uuid_kind("comb", comb, comb_batches),
        _uuid_kind("sqlserver-comb", sqlserver_comb, sqlserver_batches),
        _uuid_kind("uuid7", uuid7, uuid7_batches),
        Kind(
            "ulid",
            Ulid,
            16,
            Ulid.new,
            uuid7_batches,
            Ulid._from_outside,
            formats.ULID,
            attrgetter("uuid"),
            Ulid.from_uuid,
        ),
        typeid_kind(""),
        _integer_kind("snowflake", _needs_a_store, _needs_a_store),
    )
}


def kind_of(kind: KindLike, prefix: str | None = None) -> Kind:
    """The kind that a name, an id class or a generator stands for."""
    if prefix is not None:
        if kind != "typeid":
            raise InvalidValueError("only the kind typeid takes a prefix")
        return typeid_kind(prefix)
    if isinstance(kind, Kind):
        return kind
    if isinstance(kind, str):
        if kind not in KINDS:
            raise InvalidValueError(f"unknown kind {checks.quote(kind)}: use {', '.join(KINDS)}")
        return KINDS[kind]
    if isinstance(kind, Sequence):
        return _integer_kind(
            "allocated", kind.__next__, lambda count: batches.of_integers(kind.reserve(count))
        )
    if isinstance(kind, Snowflake):
        return _integer_kind("snowflake", kind.new, kind.batches)
    if isinstance(kind, Comb):
        return _uuid_kind("comb", kind.new, kind.batches)
    if isinstance(kind, type) and issubclass(kind, TypeId):
        return typeid_kind(kind)
    if kind is UnifiedId or kind is Ulid:
        return KINDS["unified" if kind is UnifiedId else "ulid"]
    raise checks.wrong_type("a kind", "a name, an id class, a sequence or a Snowflake", kind)
