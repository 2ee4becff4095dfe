"""The bytes that a derived id is the hash of. Stored ids depend on them: they never change.

Each part is a tag and a payload, with numbers in little-endian order:

    n  None
    b  bool      one byte, 0 or 1
    i  int       int64
    I  int       beyond int64: as text, in decimal
    s  str       uint32 length, UTF-8
    y  bytes     uint32 length, the bytes
    u  UUID      16 bytes, in the order of its text
    d  date      int64 days since 1970
    t  datetime  int64 seconds since 1970 rounded down, uint32 nanoseconds
    m  Decimal   as text: digits with no leading or trailing zero, "e", the exponent; or "0e0"
    f  float     binary64; -0 is 0 and NaN is None. Only for a column that is declared a float.

The `put_` functions write one part at `at`, and return where the next one goes.
"""

from __future__ import annotations

from datetime import date, datetime
from operator import index
from typing import TYPE_CHECKING, Any
from uuid import UUID

from rowkey._codecs import hashes
from rowkey._runtime import checks, native, times
from rowkey.errors import InvalidValueError, WrongTypeError

if TYPE_CHECKING:
    from decimal import Decimal

DECIMAL_GROWTH = 32
_SHORT = 256
_LONGEST_FIXED = 17
_LONGEST_PART = 2**31 - 1
_LOWEST, _HIGHEST = checks.INT64_MIN, checks.INT64_MAX
_MOST_INTEGER_BITS = 2048
_SIGN_BIT, _INFINITY = 0x8000_0000_0000_0000, 0x7FF0_0000_0000_0000
_DIGIT_PAIRS = "".join([f"{pair:02}" for pair in range(100)]).encode()
_PAIRS = native.memory(_DIGIT_PAIRS)
_UNIX_EPOCH_DAY = date(1970, 1, 1).toordinal()


def put_null(out: native.Memory, at: int) -> int:
    out[at] = ord("n")
    return at + 1


def put_bool(out: native.Memory, at: int, value: bool) -> int:
    out[at] = ord("b")
    out[at + 1] = value
    return at + 2


def put_word(out: native.Memory, at: int, tag: int, word: int) -> int:
    """For the tags i and d."""
    out[at] = tag
    native.store64(out, at + 1, word)
    return at + 9


def put_float(out: native.Memory, at: int, bits: int) -> int:
    if bits & ~_SIGN_BIT > _INFINITY:
        return put_null(out, at)
    return put_word(out, at, ord("f"), 0 if bits == _SIGN_BIT else bits)


def put_sized(
    out: native.Memory, at: int, tag: int, source: native.Memory, start: int, size: int
) -> int:
    """For the tags s, y and I."""
    out[at] = tag
    native.store32(out, at + 1, size)
    native.copy(out, at + 5, source, start, size)
    return at + 5 + size


def put_uuid(out: native.Memory, at: int, source: native.Memory, start: int) -> int:
    out[at] = ord("u")
    native.copy(out, at + 1, source, start, 16)
    return at + 17


def put_time(out: native.Memory, at: int, seconds: int, nanoseconds: int) -> int:
    at = put_word(out, at, ord("t"), native.to_unsigned(seconds))
    native.store32(out, at, nanoseconds)
    return at + 4


def put_decimal(out: native.Memory, at: int, text: native.Memory, start: int, size: int) -> int:
    """From the text that Python or Arrow prints. It takes up to `size + DECIMAL_GROWTH` bytes."""
    end, to, exponent, in_fraction = start + size, at + 5, 0, False
    if text[start] == ord("-"):
        out[to] = ord("-")
        start, to = start + 1, to + 1
    first_digit = to
    while start < end and text[start] != ord("E") and text[start] != ord("e"):
        if text[start] == ord("."):
            in_fraction = True
        else:
            exponent -= in_fraction
            if text[start] != ord("0") or to > first_digit:
                out[to] = text[start]
                to += 1
        start += 1
    written = 0
    for position in range(start + 2, end):  # After the E and its sign.
        written = 10 * written + text[position] - ord("0")
    exponent += -written if written and text[start + 1] == ord("-") else written
    return _end_decimal(out, at, first_digit, to, exponent)


def put_scaled(out: native.Memory, at: int, units: int, scale: int) -> int:
    """The decimal `units` times 10**-`scale`. It takes up to `8 + DECIMAL_GROWTH` bytes."""
    to = _put_integer_text(out, at + 5, units)
    return _end_decimal(out, at, at + 6 if units < 0 else at + 5, to, -scale)


def _end_decimal(out: native.Memory, at: int, first_digit: int, to: int, exponent: int) -> int:
    """The sign and the digits are written, up to `to`."""
    while to > first_digit and out[to - 1] == ord("0"):
        to, exponent = to - 1, exponent + 1
    if to == first_digit:
        out[at + 5] = ord("0")
        to, exponent = at + 6, 0
    out[to] = ord("e")
    to = _put_integer_text(out, to + 1, exponent)
    out[at] = ord("m")
    native.store32(out, at + 1, to - at - 5)
    return to


def _put_integer_text(out: native.Memory, at: int, number: int) -> int:
    rest = native.to_unsigned(number)
    if number < 0:
        out[at] = ord("-")
        at, rest = at + 1, 0 - rest & native.MASK64
    end, bound = at + 1, 10
    while rest >= bound:
        end, bound = end + 1, bound * 10
    position = end
    while position > at + 1:
        position -= 2
        native.copy(out, position, _PAIRS, 2 * (rest % 100), 2)
        rest //= 100
    if position > at:
        out[at] = ord("0") + rest
    return end


def hash64(parts: tuple[object, ...]) -> int:
    out = native.scratch(_SHORT)
    size = _put_all(parts, out, _SHORT)
    if size + _LONGEST_FIXED > _SHORT:
        framed = frame(parts)
        out, size = native.memory(framed), len(framed)
    return hashes.xxh64(out, 0, size)


def frame(parts: tuple[object, ...]) -> bytearray:
    room = _SHORT
    while True:
        framed = bytearray(room)
        size = _put_all(parts, native.memory(framed), room)
        if size + _LONGEST_FIXED <= room:
            return framed[:size]
        room = size + _LONGEST_FIXED


def _put_all(parts: tuple[object, ...], out: native.Memory, room: int) -> int:
    """Returns the size. The bytes are whole only if that leaves `_LONGEST_FIXED` of the room."""
    if not parts:
        raise InvalidValueError("a derived id needs at least one part")
    at = 0
    for part in parts:
        start = min(at, room - _LONGEST_FIXED)
        at += _put(part, out, start, room) - start
    return at


def _put(part: Any, out: native.Memory, at: int, room: int) -> int:
    if isinstance(part, str):
        return _put_bytes(ord("s"), checks.utf8("the text", part), out, at, room)
    if part is None:
        return put_null(out, at)
    if part is True or part is False:
        return put_bool(out, at, part)
    if isinstance(part, int):
        if _LOWEST <= part <= _HIGHEST:
            return put_word(out, at, ord("i"), native.low_word(part))
        return _put_bytes(ord("I"), _long_integer_text(part), out, at, room)
    if isinstance(part, (bytes, bytearray, memoryview)):
        return _put_bytes(ord("y"), bytes(part), out, at, room)
    if isinstance(part, UUID):
        raw = part.bytes
        return put_uuid(out, at, native.memory(raw), 0)
    if isinstance(part, datetime):
        seconds, nanoseconds = divmod(times.to_nanoseconds(part), 1_000_000_000)
        return put_time(out, at, seconds, nanoseconds)
    if isinstance(part, date):
        return put_word(out, at, ord("d"), native.low_word(part.toordinal() - _UNIX_EPOCH_DAY))
    if checks.is_integer(part):
        return _put(index(part), out, at, room)
    text = _decimal_text(part)
    if at + len(text) + DECIMAL_GROWTH > room:
        return at + len(text) + DECIMAL_GROWTH
    return put_decimal(out, at, native.memory(text), 0, len(text))


def _put_bytes(tag: int, payload: bytes, out: native.Memory, at: int, room: int) -> int:
    size = len(payload)
    if size > _LONGEST_PART:
        raise InvalidValueError(f"a part may have {_LONGEST_PART} bytes, and this one has {size}")
    if at + 5 + size > room:
        return at + 5 + size
    return put_sized(out, at, tag, native.memory(payload), 0, size)


def _long_integer_text(number: int) -> bytes:
    if number.bit_length() > _MOST_INTEGER_BITS:
        raise InvalidValueError(f"an integer part may have {_MOST_INTEGER_BITS} bits at most")
    return b"%d" % number


def _decimal_text(number: Decimal) -> bytes:
    from decimal import Decimal

    if isinstance(number, float):
        raise WrongTypeError(
            "an id cannot be derived from a float, whose digits depend on rounding: "
            "pass an int, a Decimal or text"
        )
    if not isinstance(number, Decimal):
        expected = "str, bytes, int, bool, UUID, date, datetime, Decimal or None"
        raise checks.wrong_type("each part", expected, number)
    if not number.is_finite():
        raise InvalidValueError(f"an id cannot be derived from the Decimal {number}")
    return Decimal.__str__(number).encode()
