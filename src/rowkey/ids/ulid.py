"""ULID: 128 bits as 26 characters of Crockford's base 32.

    | unix ms | counter and random bits |
    |   48    |           80            |

A new one has the bits of a UUIDv7, so it is also a valid UUID in any database's UUID column.
"""

from __future__ import annotations

from datetime import datetime
from typing import Any, Self
from uuid import UUID

from rowkey.codecs import text as formats
from rowkey.ids import version7
from rowkey.ids.textual import TextId
from rowkey.runtime import checks, native, times

_FORMAT = formats.ULID


class Ulid(TextId):
    """A ULID. Build one from its text, in either letter case."""

    __slots__ = ()
    __module__ = "rowkey"  # Pickles outlive the inner layout.

    def __new__(cls, text: str) -> Self:
        return _parse(cls, text)

    @classmethod
    def new(cls) -> Self:
        """A ULID that sorts after every earlier one from this process."""
        high, low = version7.new_words(0)
        return _FORMAT.format(cls, high, low)

    @classmethod
    def many(cls, count: int) -> list[Self]:
        made = []
        for position in range(checks.list_length(count)):
            high, low = version7.new_words(position)
            made.append(_FORMAT.format(cls, high, low))
        return made

    @classmethod
    def at(cls, when: datetime) -> Self:
        high, low = version7.words_at(when)
        return _FORMAT.format(cls, high, low)

    @classmethod
    def from_uuid(cls, value: UUID) -> Self:
        number = checks.uuid_number(value)
        return _FORMAT.format(cls, native.low_word(number >> 64), native.low_word(number))

    @property
    def uuid(self) -> UUID:
        high, low = _FORMAT.parse(self, 0)
        return native.new_uuid(high, low)

    @property
    def time(self) -> datetime:
        return times.from_ms(_FORMAT.parse(self, 0)[0] >> 16)

    @classmethod
    def _from_outside(cls, value: Any) -> Self:
        if not isinstance(value, str) and isinstance(value, UUID):
            return cls.from_uuid(value)
        return _parse(cls, value)

    @classmethod
    def _pattern_and_example(cls) -> tuple[str, str]:
        return "[0-7][0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{25}", "01JGFJJZ00E8T9V3M5QW2XK7RB"


def _parse(cls: type[formats.Text], text: str) -> formats.Text:
    if not isinstance(text, str):
        raise checks.wrong_type("a ULID", "text", text)
    return _FORMAT.canonical(cls, text)
