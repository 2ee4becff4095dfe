"""Checks of the arguments that users pass."""

from __future__ import annotations

from operator import index
from uuid import UUID

from rowkey._runtime import native
from rowkey.errors import InvalidValueError, WrongTypeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

INT64_MIN, INT64_MAX, UINT64_MAX = -(2**63), 2**63 - 1, 2**64 - 1
LONGEST_LIST = 100_000_000
_LONGEST_QUOTE = 100
_LONGEST_URL = 4000


def quote(value: object) -> str:
    """A value as an error shows it: on one line, and short."""
    if isinstance(value, int) and value.bit_length() > 4 * _LONGEST_QUOTE:
        return f"a number of {value.bit_length()} bits"
    from rowkey._runtime import passwords

    # It may be a URL that was passed in the wrong place.
    text = passwords.masked((value if isinstance(value, str) else repr(value))[:_LONGEST_URL])
    if isinstance(value, str):
        return repr(text[:_LONGEST_QUOTE]) + "..." * (len(text) > _LONGEST_QUOTE)
    return text[:_LONGEST_QUOTE]


def wrong_type(what: str, expected: str, value: object) -> WrongTypeError:
    return WrongTypeError(f"{what} must be {expected}, not {type(value).__name__}")


def is_integer(value: object) -> bool:
    """NumPy's integers are; a `bool` is not."""
    if type(value) is int:
        return True
    from numbers import Integral

    return isinstance(value, Integral) and not isinstance(value, bool)


def integer(what: str, value: Any, lowest: int, highest: int) -> int:
    """`value` as an `int` in the inclusive range."""
    if type(value) is not int:
        if not is_integer(value):
            raise wrong_type(what, "an integer", value)
        value = index(value)
    if lowest <= value <= highest:
        number: int = value
        return number
    raise InvalidValueError(f"{what} must be from {lowest} to {highest}, not {quote(value)}")


def list_length(value: object) -> int:
    return integer("the number of ids", value, 0, LONGEST_LIST)


def uuid_number(value: object) -> int:
    if not isinstance(value, UUID):
        raise wrong_type("the value", "a uuid.UUID", value)
    return value.int


def utf8(what: str, text: str) -> bytes:
    try:
        return native.utf8(text)
    except UnicodeEncodeError as error:
        position = error.start + 1
    raise InvalidValueError(f"{what} has a lone surrogate at position {position}")
