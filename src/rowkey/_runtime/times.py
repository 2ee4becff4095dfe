"""Aware datetimes to and from the numbers that ids hold."""

from datetime import UTC, datetime, timedelta

from rowkey._runtime.checks import wrong_type
from rowkey.errors import InvalidValueError

_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
LAST_MS = (datetime.max.replace(tzinfo=UTC) - _UNIX_EPOCH) // _MICROSECOND // 1000


def _since_1970(when: datetime) -> timedelta:
    if type(when) is datetime and when.tzinfo is UTC:
        return when - _UNIX_EPOCH
    if not isinstance(when, datetime):
        raise wrong_type("a time", "an aware datetime", when)
    try:
        return datetime.__sub__(when, _UNIX_EPOCH)
    except TypeError:
        raise InvalidValueError(f"the time {when} is naive: give it a time zone") from None


def to_nanoseconds(when: datetime) -> int:
    """Since 1970, and negative before it."""
    beyond_microseconds: int = getattr(when, "nanosecond", 0)  # pandas has them.
    return _since_1970(when) // _MICROSECOND * 1000 + beyond_microseconds


def to_ms(when: datetime) -> int:
    since = _since_1970(when)
    days, seconds, microseconds = since.days, since.seconds, since.microseconds
    if days < 0:
        raise InvalidValueError(f"the time {when} is before 1970, which this id cannot hold")
    return (days * 86_400 + seconds) * 1000 + microseconds // 1000


def ms_range(start: datetime, end: datetime) -> tuple[int, int]:
    first_ms, last_ms = to_ms(start), to_ms(end)
    if to_nanoseconds(start) > to_nanoseconds(end):
        raise InvalidValueError(f"the start {start} is after the end {end}")
    return first_ms, last_ms


def from_ms(ms: int) -> datetime:
    if ms > LAST_MS:
        raise InvalidValueError("the id's time is after the year 9999, where datetime ends")
    return _UNIX_EPOCH + timedelta(0, 0, 0, ms)
