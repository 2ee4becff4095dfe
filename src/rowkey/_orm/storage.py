"""Between a key and what a driver takes or gives."""

from collections.abc import Callable
from typing import Any

from rowkey._codecs import uuids
from rowkey._databases.database import Database
from rowkey._keys.types import Key, KeyType


def is_bytes(key_type: KeyType[Any], database: Database) -> bool:
    """Whether it is stored as 16 bytes, for want of a UUID column that keeps its order."""
    return key_type.width == 16 and database.uuid_type(key_type.in_guid_order) is None


def writer(key_type: KeyType[Any], as_bytes: bool) -> Callable[[object], object]:
    """From a key, its text or `None` to what the driver takes."""
    parse, to_stored, to_bytes = key_type.parse, key_type.to_stored, uuids.to_bytes
    if as_bytes:
        return lambda value: None if value is None else to_bytes(to_stored(parse(value)))
    return lambda value: None if value is None else to_stored(parse(value))


def reader(key_type: KeyType[Key], as_bytes: bool) -> Callable[[Any], Key | None]:
    from_stored, from_bytes = key_type.from_stored, uuids.from_bytes
    if as_bytes:
        return lambda value: None if value is None else from_stored(from_bytes(value))
    return lambda value: None if value is None else from_stored(value)
