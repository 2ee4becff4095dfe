"""The fixed-length text forms of ids, for one value and for packed rows.

A value is a high and a low word; a 64-bit id has only the low one. A packed row is a little-endian
int64, or 16 bytes in the order of a UUID.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from rowkey._runtime import checks, native
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    from typing_extensions import Buffer

Text = TypeVar("Text", bound=str)

WHITE_SPACE = " \t\n\v\f\r"
_NOT_A_SYMBOL = 0xFF


class TextFormat:
    """`shape` has an underscore for each symbol, and any other character as itself."""

    def __init__(
        self, name: str, bits: int, shape: str, symbols: str, accepted: dict[str, int], hint: str
    ) -> None:
        self.name = name
        self.width = bits // 8
        self.length = len(shape)
        self.shape = shape
        self.hint = hint
        self.tables = (
            symbols.encode(),
            bytes([accepted.get(chr(code), _NOT_A_SYMBOL) for code in range(256)]),
        )
        self.symbols = native.memory(self.tables[0])
        self.values = native.memory(self.tables[1])

    def write(self, high: int, low: int, out: native.Memory, at: int) -> None:
        """Each format has its own."""

    def read(self, text: native.Memory, at: int) -> tuple[bool, int, int]:
        """Whether the text is well formed, and its two words. Each format has its own."""
        return False, 0, 0

    def format(self, cls: type[Text], high: int, low: int) -> Text:
        out = native.scratch(self.length)
        self.write(high, low, out, 0)
        return native.new_text(cls, out, self.length)

    def parse(self, text: str, start: int) -> tuple[int, int]:
        """The words of the text from `start` to its end."""
        if native.text_length(text) - start == self.length and native.is_ascii(text):
            valid, high, low = self.read(native.ascii_memory(text), start)
            if valid:
                return high, low
        raise self.refusal(text, self.fault(text, start))

    def canonical(self, cls: type[Text], text: str) -> Text:
        """For a format whose text is upper case, and may come padded or in lower case."""
        if native.text_length(text) != self.length:
            text = text.strip(WHITE_SPACE)
        self.parse(text, 0)
        upper = str.upper(text)
        return native.new_text(cls, native.ascii_memory(upper), self.length)

    def refusal(self, text: str, fault: str) -> InvalidValueError:
        return InvalidValueError(f"{checks.quote(text)} is not a {self.name}: {fault}")

    def fault(self, text: str, start: int) -> str:
        """Parsing fails cheaply; this reads the text again to say why."""
        if len(text) - start != self.length:
            where = " after the prefix" if start else ""
            return f"expected {self.length} characters{where}, found {len(text) - start}"
        for position, slot in enumerate(self.shape, start):
            found = text[position]
            if slot != "_" and found != slot:
                return f"expected {slot!r} at position {position + 1}, found {found!a}"
            if slot == "_" and (not found.isascii() or self.values[ord(found)] == _NOT_A_SYMBOL):
                return f"expected {self.hint} at position {position + 1}, found {found!a}"
        highest = chr(self.symbols[15 if self.width == 8 else 7])
        return (
            f"it overflows {8 * self.width} bits: expected 0 to {highest} at position {start + 1}, "
            f"found {text[start]!a}"
        )

    def write_rows(
        self, rows: Buffer, count: int, out: Buffer, prefix: bytes, suffix: bytes
    ) -> None:
        """Write `count` packed rows as text, back to back, each between a prefix and a suffix."""
        source, target = native.memory(rows), native.memory(out)
        before, before_size = native.memory(prefix), len(prefix)
        after, after_size = native.memory(suffix), len(suffix)
        gil = native.release_gil()
        for row in range(count):
            at = row * (before_size + self.length + after_size) + before_size
            if self.width == 8:
                self.write(0, native.load64(source, 8 * row), target, at)
            else:
                high = native.load64_big(source, 16 * row)
                self.write(high, native.load64_big(source, 16 * row + 8), target, at)
            if before_size:
                native.copy(target, at - before_size, before, 0, before_size)
            if after_size:
                native.copy(target, at + self.length, after, 0, after_size)
        native.regain_gil(gil)

    def read_rows(self, text: Buffer, count: int, out: Buffer, prefix: bytes) -> int:
        """The reverse of `write_rows`. Returns how many rows came before the first bad one."""
        source, target = native.memory(text), native.memory(out)
        before, before_size = native.memory(prefix), len(prefix)
        gil = native.release_gil()
        row = 0
        while row < count:
            at = row * (before_size + self.length)
            valid, high, low = self.read(source, at + before_size)
            for position in range(before_size):
                valid = valid and source[at + position] == before[position]
            if not valid:
                break
            if self.width == 8:
                native.store64(target, 8 * row, low)
            else:
                native.store64_big(target, 16 * row, high)
                native.store64_big(target, 16 * row + 8, low)
            row += 1
        native.regain_gil(gil)
        return row


class Base32(TextFormat):
    """Five bits a symbol, the most significant first: 13 symbols for 64 bits, 26 for 128."""

    def write(self, high: int, low: int, out: native.Memory, at: int) -> None:
        symbols = self.symbols
        if self.width == 8:
            out[at] = symbols[low >> 60]
            at += 1
        else:
            out[at] = symbols[high >> 61]
            out[at + 1] = symbols[high >> 56 & 31]
            _write_six(symbols, high >> 26 & 0x3FFFFFFF, out, at + 2)
            _write_six(symbols, (high & 0x3FFFFFF) << 4 | low >> 60, out, at + 8)
            at += 14
        _write_six(symbols, low >> 30 & 0x3FFFFFFF, out, at)
        _write_six(symbols, low & 0x3FFFFFFF, out, at + 6)

    def read(self, text: native.Memory, at: int) -> tuple[bool, int, int]:
        values = self.values
        first = values[text[at]]
        if self.width == 8:
            valid, low = _read_digits(values, text, at + 1, 12, 5)
            return valid and first < 16, 0, first << 60 | low
        second = values[text[at + 1]]
        middle_valid, middle = _read_digits(values, text, at + 2, 12, 5)
        valid, low = _read_digits(values, text, at + 14, 12, 5)
        return (
            valid and middle_valid and first < 8 and second < 32,
            first << 61 | second << 56 | middle >> 4,
            (middle & 15) << 60 | low,
        )


def _write_six(symbols: native.Memory, bits: int, out: native.Memory, at: int) -> None:
    """30 bits are a small integer, which plain Python is quick with, as it is without a loop."""
    out[at] = symbols[bits >> 25]
    out[at + 1] = symbols[bits >> 20 & 31]
    out[at + 2] = symbols[bits >> 15 & 31]
    out[at + 3] = symbols[bits >> 10 & 31]
    out[at + 4] = symbols[bits >> 5 & 31]
    out[at + 5] = symbols[bits & 31]


def _read_digits(
    values: native.Memory, text: native.Memory, at: int, count: int, bits: int
) -> tuple[bool, int]:
    word = seen = 0
    for position in range(at, at + count):
        digit = values[text[position]]
        seen |= digit
        word = word << bits | digit
    return seen < 32, word


class Checked(TextFormat):
    """20 symbols of five bits: the high word, and then the 36 bits of the low one."""

    def write(self, high: int, low: int, out: native.Memory, at: int) -> None:
        symbols = self.symbols
        _write_six(symbols, high >> 34, out, at)
        _write_six(symbols, high >> 4 & 0x3FFFFFFF, out, at + 6)
        out[at + 12] = symbols[(high & 15) << 1 | low >> 35 & 1]
        out[at + 13] = symbols[low >> 30 & 31]
        _write_six(symbols, low & 0x3FFFFFFF, out, at + 14)

    def read(self, text: native.Memory, at: int) -> tuple[bool, int, int]:
        first_valid, first = _read_digits(self.values, text, at, 12, 5)
        valid, rest = _read_digits(self.values, text, at + 12, 8, 5)
        return first_valid and valid, first << 4 | rest >> 36, rest - (rest >> 36 << 36)


class Hex(TextFormat):
    """A UUID's 8-4-4-4-12 digits."""

    def write(self, high: int, low: int, out: native.Memory, at: int) -> None:
        symbols = self.symbols
        _write_hex(symbols, high >> 32, out, at, 4)
        _write_hex(symbols, high >> 16, out, at + 9, 2)
        _write_hex(symbols, high, out, at + 14, 2)
        _write_hex(symbols, low >> 48, out, at + 19, 2)
        _write_hex(symbols, low, out, at + 24, 6)
        out[at + 8] = out[at + 13] = out[at + 18] = out[at + 23] = ord("-")

    def read(self, text: native.Memory, at: int) -> tuple[bool, int, int]:
        values = self.values
        valid_a, a = _read_digits(values, text, at, 8, 4)
        valid_b, b = _read_digits(values, text, at + 9, 4, 4)
        valid_c, c = _read_digits(values, text, at + 14, 4, 4)
        valid_d, d = _read_digits(values, text, at + 19, 4, 4)
        valid_e, e = _read_digits(values, text, at + 24, 12, 4)
        hyphens = text[at + 8] == text[at + 13] == text[at + 18] == text[at + 23] == ord("-")
        valid = hyphens and valid_a and valid_b and valid_c and valid_d and valid_e
        return valid, a << 32 | b << 16 | c, d << 48 | e


def _write_hex(pairs: native.Memory, word: int, out: native.Memory, at: int, size: int) -> None:
    """The low `size` bytes. The table has both digits of each byte."""
    for position in range(size):
        byte = word >> 8 * (size - 1 - position) & 0xFF
        native.copy(out, at + 2 * position, pairs, 2 * byte, 2)


class StoredText:
    """Reads a column that holds ids as their canonical text, after a `head`.

    It takes no other spelling: the row could not be found again by the id that this would give.
    """

    def __init__(self, format: TextFormat, cls: type[str], head: bytes) -> None:
        self._format, self._cls, self._head = format, cls, head

    def to_id(
        self, text: str | None, expression: object = None, connection: object = None
    ) -> object:
        if text is None:
            return None
        format, start = self._format, len(self._head)
        size = start + format.length
        if isinstance(text, str) and native.text_length(text) == size and native.is_ascii(text):
            memory, head = native.ascii_memory(text), native.memory(self._head)
            valid = format.read(memory, start)[0]
            for at in range(start):
                valid = valid and memory[at] == head[at]
            for at in range(start, size):
                valid = valid and memory[at] == format.symbols[format.values[memory[at]]]
            if valid:
                return native.new_text(self._cls, memory, size)
        after = f" after {self._head.decode()!r}" if start else ""
        raise InvalidValueError(
            f"the column holds {checks.quote(text)}, which is not a {format.name}'s canonical "
            f"text{after}: correct that row, or convert the column in a migration"
        )


def _values(symbols: str) -> dict[str, int]:
    return {symbol: value for value, symbol in enumerate(symbols)}


def _either_case(symbols: str) -> dict[str, int]:
    return _values(symbols.lower()) | _values(symbols.upper())


_BASE32_HEX = "0123456789ABCDEFGHIJKLMNOPQRSTUV"
_CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LOOK_ALIKES = dict.fromkeys("Oo", 0) | dict.fromkeys("IiLl", 1)

UNIFIED = Base32("UnifiedId", 64, "_" * 13, _BASE32_HEX, _either_case(_BASE32_HEX), "0-9 or A-V")
TSID = Base32(
    "TSID", 64, "_" * 13, _CROCKFORD, _either_case(_CROCKFORD) | _LOOK_ALIKES, "0-9 or A-Z but U"
)
ULID = Base32(
    "ULID", 128, "_" * 26, _CROCKFORD, _either_case(_CROCKFORD), "0-9 or A-Z but I, L, O and U"
)
_LOWER = _CROCKFORD.lower(), _values(_CROCKFORD.lower()), "0-9 or lower-case a-z but i, l, o and u"
TYPEID = Base32("TypeID", 128, "_" * 26, *_LOWER)
PUBLIC = Checked("public id", 128, "_" * 20, *_LOWER)
UUID = Hex(
    "UUID",
    128,
    "________-____-____-____-____________",
    bytes(range(256)).hex(),
    _either_case("0123456789abcdef"),
    "0-9 or a-f",
)
