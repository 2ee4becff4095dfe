"""What a declared type makes of one value, whatever type a reader gave it.

This is the definition: the quicker ways in `_declared` only ever agree with it.
"""

import math
import re
import unicodedata
from collections.abc import Callable
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any
from uuid import UUID

from rowkey._codecs import uuids
from rowkey._ids.unified import DOTNET_WHITE_SPACE
from rowkey._runtime import checks, times
from rowkey.errors import InvalidValueError

WHITE_SPACE = DOTNET_WHITE_SPACE  # It is Unicode's.

_NUMBER = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]{1,4})?")
_TIME = re.compile(
    r"(?P<day>\d{4}-\d\d-\d\d|\d{4}/\d\d/\d\d|\d{8})"
    r"(?:[T ](?P<time>\d\d:\d\d(?::\d\d(?:\.(?P<fraction>\d{1,9}))?)?)"
    r" ?(?:Z|UTC|(?P<offset>[+-]\d\d(?::?[0-5]\d)?))?)?",
    re.ASCII,
)
_TRUTH = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False),
}
_MOST_DIGITS = 600
_DIGITS_THAT_SPREADSHEETS_SHOW = 11
_NANOSECONDS_A_DAY = 86_400 * 10**9


class Single(float):
    """A 32-bit float, as the 64-bit one with the same shortest digits."""


class _FineTime(datetime):
    nanosecond = 0


def convert(type_name: str, value: Any) -> object:
    """The part that the value stands for, or None."""
    value = _without_numpy(value)
    if isinstance(value, float | datetime) and value != value:  # NaN and NaT.
        return None
    if isinstance(value, bytearray | memoryview):
        value = bytes(value)
    is_raw = type_name == "bytes" or (type_name == "uuid" and _is_16_bytes(value))
    if isinstance(value, bytes) and not is_raw:
        try:
            value = value.decode()
        except UnicodeError:
            raise InvalidValueError("it is not UTF-8 text") from None
    if isinstance(value, str) and type_name not in ("text", "bytes"):
        value = value.strip(WHITE_SPACE)
        if type_name in ("int", "decimal", "float") and value.lower() == "nan":
            return None
    if type_name != "text" and isinstance(value, str | bytes) and not value:
        return None
    return TYPES[type_name](value)


def _is_16_bytes(value: object) -> bool:
    return isinstance(value, bytes) and len(value) == 16


def _without_numpy(value: Any) -> Any:
    if type(value).__module__ != "numpy" or value.ndim or value.dtype.kind not in "biuf":
        return value
    return Single(str(value)) if value.dtype.kind == "f" and value.itemsize < 8 else value.item()


def _misfit(expected: str) -> InvalidValueError:
    return InvalidValueError(f"expected {expected}")


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, UUID) or type(value) is date:
        return str(value)
    if _is_number(value) and (number := _decimal(value)) == number.to_integral_value():
        return str(_int(number))
    raise _misfit("text, or a value with one spelling: a whole number, a UUID or a date")


def _trimmed(value: object) -> str:
    return unicodedata.normalize("NFC", _text(value))


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _decimal(value: Any) -> Decimal:
    if isinstance(value, float):
        return _unrounded(value)
    is_written = isinstance(value, str) and _NUMBER.fullmatch(value)
    if not (is_written or _is_number(value)) or not (number := Decimal(value)).is_finite():
        raise _misfit("a number, with a decimal point and no separator of thousands")
    return number


def _unrounded(value: float) -> Decimal:
    """The decimal that a float was read from, if only one can have given it."""
    exact_below, digits = (2**24, 6) if isinstance(value, Single) else (2**53, 15)
    number = Decimal(float.__repr__(value))
    if not abs(value) < exact_below or (value % 1 and len(number.as_tuple().digits) > digits):
        raise InvalidValueError("a float may have rounded it: read the column as text or exactly")
    return number


def _int(value: object) -> int:
    number = _decimal(value)
    if number.adjusted() > _MOST_DIGITS or number != number.to_integral_value():
        raise _misfit(f"a whole number, of {_MOST_DIGITS} digits at most")
    is_cut_short = isinstance(value, str) and number.as_tuple().exponent > 0  # type: ignore[operator]
    if is_cut_short and number.adjusted() >= _DIGITS_THAT_SPREADSHEETS_SHOW:
        raise InvalidValueError("a spreadsheet may have rounded it: export it with all its digits")
    return int(number)


def _float(value: object) -> float:
    if isinstance(value, float):
        return value
    if isinstance(value, str) and re.fullmatch(r"[+-]?inf(?:inity)?", value, re.I | re.A):
        return float(value)
    if math.isinf(number := float(_decimal(value))):
        raise _misfit("a number in the range of a float")
    return number


def _bool(value: Any) -> bool:
    if isinstance(value, str) and value.lower() in _TRUTH:
        return _TRUTH[value.lower()]
    if isinstance(value, bool) or (_is_number(value) and _decimal(value) in (0, 1)):
        return bool(value)
    raise _misfit("true or false, t or f, yes or no, y or n, or 1 or 0")


def _uuid(value: object) -> UUID:
    if isinstance(value, bytes):
        return uuids.from_bytes(value)
    if isinstance(value, str) and value[0] + value[-1] == "{}":
        value = value[1:-1]
    return uuids.parse_uuid(value)


def _bytes(value: object) -> bytes:
    if isinstance(value, str):
        return checks.utf8("the text", value)
    if isinstance(value, bytes | UUID):
        return value if isinstance(value, bytes) else value.bytes
    raise _misfit("bytes, text or a UUID")


def _utc(value: object) -> datetime:
    if isinstance(value, datetime):
        return value.replace(tzinfo=UTC) if value.utcoffset() is None else value
    if isinstance(value, date):
        return datetime.combine(value, time(), UTC)
    if _is_number(value):  # A reader takes 20240102 for one.
        value = _text(value)
    if not isinstance(value, str) or not (found := _TIME.fullmatch(value)):
        raise _misfit("the year first, as in 2024-01-31 or 2024-01-31 23:59:59")
    day, clock, offset = found["day"].replace("/", "-"), found["time"], found["offset"]
    try:
        moment = _FineTime.fromisoformat(f"{day}T{clock or '00'}{offset or 'Z'}")
    except ValueError as error:
        raise InvalidValueError(str(error)) from None
    moment.nanosecond = int((found["fraction"] or "").ljust(9, "0")[6:])
    return moment


def _date(value: object) -> date:
    days, rest = divmod(times.to_nanoseconds(_utc(value)), _NANOSECONDS_A_DAY)
    if rest:
        raise _misfit("a date, or a time at midnight in UTC")
    return date.fromordinal(date(1970, 1, 1).toordinal() + days)


TYPES: dict[str, Callable[[Any], object]] = {
    "text": _text,
    "trimmed": _trimmed,
    "int": _int,
    "decimal": _decimal,
    "float": _float,
    "bool": _bool,
    "uuid": _uuid,
    "bytes": _bytes,
    "date": _date,
    "utc": _utc,
}
