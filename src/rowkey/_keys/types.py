"""What a key is: how its value is parsed, written as text and stored."""

import re
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar
from uuid import UUID

from rowkey._codecs import text as formats
from rowkey._codecs.uuids import parse_uuid
from rowkey._ids import typeid
from rowkey._ids.typeid import TypeId
from rowkey._ids.ulid import Ulid
from rowkey._ids.unified import UnifiedId
from rowkey._runtime import checks
from rowkey.errors import InvalidValueError

Key = TypeVar("Key")


def _same(value: Key) -> Key:
    return value


class KeyType(NamedTuple, Generic[Key]):
    """One form of key, whatever makes it. The stored form is a signed integer or a UUID."""

    label: str
    """What errors call it."""
    cls: type[Key]
    width: int
    """Bytes in the stored form: 8 or 16."""
    parse: Callable[[Any], Key]
    """The key, from itself, its text or its stored form."""
    format: formats.TextFormat | None
    """`None` where the text is a decimal number."""
    to_stored: Callable[[Key], Any] = _same
    from_stored: Callable[[Any], Key] = _same
    head: bytes = b""
    """What stands before the formatted text."""
    in_guid_order: bool = False
    """Whether new ones rise as SQL Server compares UUIDs, and not as their bytes do."""
    uuid_version: int | None = None
    """Where a database's UUID type would sort new ones otherwise for their version."""

    @property
    def is_text(self) -> bool:
        """Whether its values are strings."""
        return issubclass(self.cls, str)

    @property
    def text_length(self) -> int:
        """At most, for an integer."""
        return len(self.head) + self.format.length if self.format else len(str(checks.INT64_MIN))

    def is_spelled_like(self, other: "KeyType[Any]") -> bool:
        return (self.format, self.head) == (other.format, other.head)

    @property
    def prefix(self) -> str:
        """A TypeID's, and empty for the others."""
        return self.head.decode().removesuffix("_")


def parse_integer(value: object) -> int:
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


def parse_sent_integer(value: object) -> int:
    """As a client sent it. A number that JavaScript may have rounded would name another row."""
    if isinstance(value, int) and abs(value) >= 2**53:
        raise InvalidValueError(
            f"the key {checks.quote(value)} must be sent as text: so large a number may be rounded"
        )
    return parse_integer(value)


INTEGER_PATTERN = "^-?[0-9]{1,19}$"
INTEGER = KeyType("integer", int, 8, parse_integer, None)
UNIFIED = KeyType("unified", UnifiedId, 8, UnifiedId, formats.UNIFIED, int, UnifiedId)
PLAIN_UUID = KeyType("UUID", UUID, 16, parse_uuid, formats.UUID, from_stored=parse_uuid)
COMB_UUID = PLAIN_UUID._replace(uuid_version=4)
GUID = PLAIN_UUID._replace(in_guid_order=True)
ULID = KeyType(
    "ulid", Ulid, 16, Ulid._from_outside, formats.ULID, attrgetter("uuid"), Ulid.from_uuid
)


def typeid_type(prefix: str | type[TypeId]) -> KeyType[TypeId]:
    """Only the UUID is stored, so one column has one prefix."""
    if isinstance(prefix, type) and issubclass(prefix, TypeId):
        cls, fixed = prefix, prefix.PREFIX or ""
    else:
        cls, fixed = TypeId, typeid.checked_prefix(prefix)
    from_uuid = partial(cls.from_uuid, prefix=fixed) if cls is TypeId else cls.from_uuid

    text_head, suffix = typeid.head(fixed), formats.TYPEID.length

    def parse(value: str | UUID) -> TypeId:
        if type(value) is cls and value[:-suffix] == text_head:
            return value
        if isinstance(value, UUID):
            return from_uuid(value)
        parsed = cls(value)
        if cls.PREFIX is None and parsed.prefix != fixed:
            fault = f"expected the prefix {fixed!r}, found {parsed.prefix!r}"
            raise InvalidValueError(f"{checks.quote(value)} is a TypeID of another type: {fault}")
        return parsed

    head = text_head.encode()
    return KeyType("typeid", cls, 16, parse, formats.TYPEID, attrgetter("uuid"), from_uuid, head)
