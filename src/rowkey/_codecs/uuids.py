"""Exactly `uuid.UUID`, from the forms in which users and drivers give one."""

from uuid import UUID

from rowkey._codecs import text as formats
from rowkey._runtime import checks, native
from rowkey.errors import InvalidValueError

_FORMAT = formats.UUID


def parse_uuid(value: object) -> UUID:
    """From a UUID, or its text with or without hyphens."""
    if type(value) is UUID:
        return value
    if isinstance(value, UUID):  # asyncpg has a subclass, which orjson refuses.
        return from_bytes(value.bytes)
    if not isinstance(value, str):
        raise checks.wrong_type("a UUID", "a uuid.UUID or its text", value)
    text = value.strip(formats.WHITE_SPACE)
    if len(text) == 32 and "-" not in text:
        text = f"{text[:8]}-{text[8:12]}-{text[12:16]}-{text[16:20]}-{text[20:]}"
    high, low = _FORMAT.parse(text, 0)
    return native.new_uuid(high, low)


def from_bytes(raw: bytes) -> UUID:
    if len(raw) != 16:
        raise InvalidValueError(f"a stored 128-bit id has 16 bytes, and this one has {len(raw)}")
    memory = native.memory(raw)
    return native.new_uuid(native.load64_big(memory, 0), native.load64_big(memory, 8))


def to_bytes(value: UUID) -> bytes:
    return int.to_bytes(value.int, 16, "big")
