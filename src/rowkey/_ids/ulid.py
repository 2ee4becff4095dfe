# cython: embedsignature=False
"""ULID: 128 bits as 26 characters of Crockford's base 32.

    | unix ms | counter and random bits |
    |   48    |           80            |

A new one has the bits of a UUIDv7, so it is also a valid UUID in any database's UUID column.
"""

from __future__ import annotations

from datetime import datetime
from typing import Any, Self
from uuid import UUID

from rowkey._codecs import text as formats
from rowkey._codecs.textual import TextId
from rowkey._ids import dated, version7
from rowkey._runtime import checks, native, times

_FORMAT = formats.ULID


class Ulid(TextId):
    """A ULID, as a `str` that holds its canonical text. Build one from text in either letter case.

    Examples:
        >>> Ulid("01arz3ndektsv4rrffq69g5fav")
        Ulid('01ARZ3NDEKTSV4RRFFQ69G5FAV')
        >>> _.time.year
        2016
    """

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
        """A rising list of new ULIDs: up to 100 million."""
        made = []
        for position in range(checks.list_length(count)):
            high, low = version7.new_words(position)
            made.append(_FORMAT.format(cls, high, low))
        return made

    @classmethod
    def at(cls, when: datetime) -> Self:
        """A ULID of that time, with random bits after it."""
        high, low = dated.words_at(when)
        return _FORMAT.format(cls, high, low)

    @classmethod
    def bounds(cls, start: datetime, end: datetime) -> tuple[Self, Self]:
        """The lowest ULID of `start`'s millisecond and the highest of `end`'s, whoever made it."""
        lowest, highest = dated.widest_bounds(start, end)
        return cls.from_uuid(lowest), cls.from_uuid(highest)

    @classmethod
    def from_uuid(cls, value: UUID) -> Self:
        """The ULID with the same 128 bits."""
        number = checks.uuid_number(value)
        return _FORMAT.format(cls, native.low_word(number >> 64), native.low_word(number))

    @property
    def uuid(self) -> UUID:
        """The same 128 bits as a `uuid.UUID`."""
        high, low = _FORMAT.parse(self, 0)
        return native.new_uuid(high, low)

    @property
    def time(self) -> datetime:
        """When it was made, in UTC, to the millisecond."""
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
