"""One value has several texts: the same 128 bits are a UUID, a ULID, and a TypeID of any prefix."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any
from uuid import UUID

from rowkey._codecs.uuids import parse_uuid
from rowkey._ids.typeid import TypeId
from rowkey._ids.ulid import Ulid
from rowkey._ids.unified import UnifiedId
from rowkey._keys.types import Key, KeyType
from rowkey.errors import InvalidValueError


def parser(key_type: KeyType[Key]) -> Callable[[Any], Key]:
    """As `parse`, but a ULID or a TypeID is also known by the text that it had as a UUID.

    So are the logins, tokens and links from before its column was converted.
    """
    parse, from_uuid = key_type.parse, key_type.from_stored
    if not (key_type.is_text and key_type.width == 16):
        return parse

    def parse_or_convert(value: Any) -> Key:
        try:
            return parse(value)
        except InvalidValueError:
            if (number := earlier_spelling(value)) is None:
                raise
            return from_uuid(number)

    return parse_or_convert


def earlier_spelling(value: object) -> UUID | None:
    """From a UUID's text or a ULID's. In lower case the latter is a TypeID with no prefix."""
    if (ulid := Ulid.try_parse(value)) == value and ulid:
        return ulid.uuid
    with suppress(InvalidValueError):
        return parse_uuid(value)
    return None


def any_spelling(text: str) -> UUID:
    found = TypeId.try_parse(text) or Ulid.try_parse(text)
    return found.uuid if found else parse_uuid(text)


def is_some_id(value: object) -> bool:
    """Whether it is the text of a TypeID, a ULID or a UnifiedId."""
    return any(cls.try_parse(value) is not None for cls in (TypeId, Ulid, UnifiedId))
