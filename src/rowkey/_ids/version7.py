"""UUID version 7 (RFC 9562), with a counter of fixed length as its section 6.2 describes.

    | unix ms | version 7 | counter high | variant | counter low | random |
    |   48    |     4     |      12      |    2    |     14      |   48   |

New ULIDs and TypeIDs are these same 128 bits.
"""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING
from uuid import UUID

from rowkey._runtime import batches, checks, entropy, native, ticker, times
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    from typing_extensions import Buffer

_ticker = ticker.shared
_LAST_COUNTER = (1 << ticker.COUNTER_BITS) - 1
_RANDOM_BITS = 0xFFFF_FFFF_FFFF


def words(ms: int, counter: int, random: int) -> tuple[int, int]:
    return (
        ms << 16 | 0x7000 | counter >> 14,
        (0x8000 | counter & 0x3FFF) << 48 | random & _RANDOM_BITS,
    )


def new_words(position: int) -> tuple[int, int]:
    ms, counter = _ticker.next(position)
    return words(ms, counter, entropy.word())


def words_at(when: datetime) -> tuple[int, int]:
    return words(times.to_ms(when), entropy.word() >> (64 - ticker.COUNTER_BITS), entropy.word())


def uuid7() -> UUID:
    """A new UUID of version 7, which sorts after every earlier one from this process.

    Examples:
        >>> uuid7() < uuid7()
        True
    """
    high, low = new_words(0)
    return native.new_uuid(high, low)


def uuid7_many(count: int) -> list[UUID]:
    """A rising list of new UUIDs of version 7: up to 100 million."""
    made = []
    for position in range(checks.list_length(count)):
        high, low = new_words(position)
        made.append(native.new_uuid(high, low))
    return made


def uuid7_at(when: datetime) -> UUID:
    """A UUID of that time with 74 random bits, as for rows that were made earlier.

    `when` is an aware `datetime`, here and in every other call.

    Examples:
        >>> uuid7_time(uuid7_at(datetime(2025, 1, 1, tzinfo=UTC))).year
        2025
    """
    high, low = words_at(when)
    return native.new_uuid(high, low)


def uuid7_time(value: UUID) -> datetime:
    """When a UUID of version 7 was made, in UTC, to the millisecond."""
    number = checks.uuid_number(value)
    if value.version != 7:
        raise InvalidValueError(f"{value} is not a version 7 UUID, so it holds no time")
    return times.from_ms(number >> 80)


def uuid7_bounds(start: datetime, end: datetime) -> tuple[UUID, UUID]:
    """The lowest UUID of `start`'s millisecond and the highest of `end`'s, for BETWEEN.

    Examples:
        >>> day = datetime(2025, 1, 1, tzinfo=UTC)
        >>> lowest, highest = uuid7_bounds(day, day + timedelta(days=1))
        >>> lowest <= uuid7_at(day) <= highest
        True
    """
    first_ms, last_ms = times.ms_range(start, end)
    lowest, highest = words(first_ms, 0, 0), words(last_ms, _LAST_COUNTER, _RANDOM_BITS)
    return native.new_uuid(lowest[0], lowest[1]), native.new_uuid(highest[0], highest[1])


def widest_bounds(start: datetime, end: datetime) -> tuple[UUID, UUID]:
    """With any 80 bits after the time, as in the ULIDs of other libraries."""
    first_ms, last_ms = times.ms_range(start, end)
    return UUID(int=first_ms << 80), UUID(int=(last_ms + 1 << 80) - 1)


def uuid7_batches(count: int) -> Iterator[batches.Batch]:
    return batches.of_ticks(count, _fill)


def _fill(ms: int, first: int, count: int, out: Buffer) -> None:
    random = entropy.fresh(6 * count + 2)
    source, target = native.memory(random), native.memory(out)
    gil = native.release_gil()
    for row in range(count):
        high, low = words(ms, first + row, native.load64(source, 6 * row))
        native.store64_big(target, 16 * row, high)
        native.store64_big(target, 16 * row + 8, low)
    native.regain_gil(gil)


uuid7.__module__ = "rowkey"  # Migrations record the path, and outlive the inner layout.
