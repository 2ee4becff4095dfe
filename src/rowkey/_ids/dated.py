"""UUIDs of version 7 and their times. Apart, so that a first `uuid7()` need not load `datetime`."""

from datetime import datetime
from uuid import UUID

from rowkey._ids import version7
from rowkey._runtime import checks, entropy, native, ticker, times
from rowkey.errors import InvalidValueError

_LAST_COUNTER = (1 << ticker.COUNTER_BITS) - 1
_SPARE_BITS = 64 - ticker.COUNTER_BITS


def words_at(when: datetime) -> tuple[int, int]:
    return version7.words(times.to_ms(when), entropy.word() >> _SPARE_BITS, entropy.word())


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
    lowest = version7.words(first_ms, 0, 0)
    highest = version7.words(last_ms, _LAST_COUNTER, native.MASK64)
    return native.new_uuid(lowest[0], lowest[1]), native.new_uuid(highest[0], highest[1])


def widest_bounds(start: datetime, end: datetime) -> tuple[UUID, UUID]:
    """With any 80 bits after the time, as in the ULIDs of other libraries."""
    first_ms, last_ms = times.ms_range(start, end)
    return UUID(int=first_ms << 80), UUID(int=(last_ms + 1 << 80) - 1)
