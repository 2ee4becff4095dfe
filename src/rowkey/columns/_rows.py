"""Arrow columns as the framed bytes of their rows, made without the GIL."""

from __future__ import annotations

from typing import Any

from rowkey._codecs import framing
from rowkey._runtime import native

# How a column lays out its values, where it is not a width in bytes.
OFFSETS32, OFFSETS64, VIEWS = -4, -8, -16
# What stands for a framing tag, where that alone does not say how to read the value.
ALREADY_FRAMED, SCALED, BYTES_OR_NULL, TEXT_OR_NULL = 0, 1, 2, 3
IN_CACHE = 512

_OFFSETS32, _OFFSETS64 = OFFSETS32, OFFSETS64
_ALREADY_FRAMED, _SCALED, _TEXT_OR_NULL = ALREADY_FRAMED, SCALED, TEXT_OR_NULL
_LONGEST_INLINE_VIEW = 12
_FIRST_BYTE_OF_ACCENTS = 0xCC  # U+0300. Text that stays below it is in NFC.


class Field:
    """One Arrow array, with the framing tag of its values.

    `scale` is a time's units in a second, or the digits after a decimal's point.
    """

    def __init__(self, array: Any, layout: int, tag: int, scale: int = 1) -> None:
        validity, values, *data = [buffer or b"" for buffer in array.buffers()]
        table = native.memory_table(data)
        self.owners = (array, validity, values, data, table)
        self.layout, self.tag, self.scale = layout, tag, scale
        self.growth = framing.DECIMAL_GROWTH if tag == ord("m") or tag == _SCALED else 5
        self.following: Field | None = None  # A chain can be walked without the GIL.
        self.count, self.offset, self.has_nulls = len(array), array.offset, array.null_count > 0
        self.validity = native.memory(validity)
        self.values = native.memory(values)
        self.data = native.memory(table)

    def is_null(self, row: int) -> bool:
        row += self.offset
        return self.has_nulls and not self.validity[row >> 3] >> (row & 7) & 1

    def locate(self, row: int) -> tuple[native.Memory, int, int]:
        """The memory that holds a value, and its start and size."""
        row += self.offset
        values = self.values
        if self.layout >= 0:
            return values, self.layout * row, self.layout
        if self.layout == _OFFSETS32:
            start, end = native.load32(values, 4 * row), native.load32(values, 4 * row + 4)
            return native.table_entry(self.data, 0), start, end - start
        if self.layout == _OFFSETS64:
            start, end = native.load64(values, 8 * row), native.load64(values, 8 * row + 8)
            return native.table_entry(self.data, 0), start, end - start
        size = native.load32(values, 16 * row)
        if size <= _LONGEST_INLINE_VIEW:
            return values, 16 * row + 4, size
        buffer = native.table_entry(self.data, native.load32(values, 16 * row + 8))
        return buffer, native.load32(values, 16 * row + 12), size

    def fits_64_bits(self) -> bool:
        """Of 128-bit integers: whether each high word only repeats the low one's sign."""
        differing = 0
        gil = native.release_gil()
        for row in range(self.offset, self.offset + self.count):
            sign = native.load64(self.values, 16 * row) >> 63
            differing |= native.load64(self.values, 16 * row + 8) + sign & native.MASK64
        native.regain_gil(gil)
        return differing == 0

    def has_only_size(self, size: int) -> bool:
        """Whether every value has that many bytes, null or not."""
        differing = 0
        for row in range(self.count):
            differing |= self.locate(row)[2] ^ size
        return differing == 0

    def is_surely_trimmed(self) -> bool:
        """Of text: whether a quick look shows that none is padded or outside NFC."""
        doubts = 0
        gil = native.release_gil()
        for row in range(self.count):
            if self.is_null(row):
                continue
            source, start, size = self.locate(row)
            if size:
                doubts |= _may_be_space(source, start, start + size)
            for at in range(start, start + size):
                doubts |= source[at] >= _FIRST_BYTE_OF_ACCENTS
        native.regain_gil(gil)
        return not doubts

    def most_framed_bytes(self, first: int, count: int, sizes: native.Memory) -> None:
        """Add to each row's size, for this field and those that follow."""
        for row in range(count):
            size = self.layout
            if size < 0:
                size = 0 if self.is_null(first + row) else self.locate(first + row)[2]
            native.store64(sizes, 8 * row, native.load64(sizes, 8 * row) + size + self.growth)
        if self.following is not None:
            self.following.most_framed_bytes(first, count, sizes)

    def frame(self, first: int, count: int, out: native.Memory, ends: native.Memory) -> None:
        """Append to each row's bytes."""
        tag = self.tag
        for row in range(count):
            at = native.load64(ends, 8 * row)
            if self.is_null(first + row):
                native.store64(ends, 8 * row, framing.put_null(out, at))
                continue
            source, start, size = self.locate(first + row)
            if tag == ord("s") or tag == ord("y"):
                at = framing.put_sized(out, at, tag, source, start, size)
            elif tag == ord("i") or tag == ord("d"):
                at = framing.put_word(out, at, tag, native.load64(source, start))
            elif tag == ord("b"):
                at = framing.put_bool(out, at, source[start])
            elif tag == ord("u"):
                at = framing.put_uuid(out, at, source, start)
            elif tag == ord("t"):
                at = self.put_time(out, at, native.to_signed(native.load64(source, start)))
            elif tag == ord("m"):
                at = framing.put_decimal(out, at, source, start, size)
            elif tag == ord("f"):
                at = framing.put_float(out, at, native.load64(source, start))
            elif tag == _SCALED:
                units = native.to_signed(native.load64(source, start))
                at = framing.put_scaled(out, at, units, self.scale)
            elif tag == _ALREADY_FRAMED:
                native.copy(out, at, source, start, size)
                at += size
            elif size:
                kept = ord("s") if tag == _TEXT_OR_NULL else ord("y")
                at = framing.put_sized(out, at, kept, source, start, size)
            else:
                at = framing.put_null(out, at)
            native.store64(ends, 8 * row, at)
        if self.following is not None:
            self.following.frame(first, count, out, ends)

    def put_time(self, out: native.Memory, at: int, units: int) -> int:
        seconds, rest = units // self.scale, units % self.scale
        if rest < 0:  # C rounds towards zero.
            seconds, rest = seconds - 1, rest + self.scale
        return framing.put_time(out, at, seconds, rest * (1_000_000_000 // self.scale))


def _may_be_space(text: native.Memory, start: int, end: int) -> bool:
    """At either end. Below the accents, a space is one byte or two that begin with C2."""
    return bool(
        text[start] <= ord(" ")
        or text[end - 1] <= ord(" ")
        or text[start] == 0xC2
        or (end - start > 1 and text[end - 2] == 0xC2)
    )


def _chained(fields: list[Field]) -> Field:
    field = fields[0]
    for following in fields[1:]:
        field.following = following
        field = following
    return fields[0]


class Rows:
    """Frames a few rows at a time, a column after another, to be used while they are in the cache.

    Call `release`, then `advance` until it gives 0, then `hold`. An error leaves the GIL held.
    """

    def __init__(self, fields: list[Field]) -> None:
        self.field = _chained(fields)
        self.places = bytearray(8 * IN_CACHE), bytearray(8 * IN_CACHE)
        self.starts, self.ends = native.memory(self.places[0]), native.memory(self.places[1])
        self.first = self.count = self.size = self.room = 0

    def release(self) -> None:
        self.gil = native.release_gil()

    def hold(self) -> None:
        native.regain_gil(self.gil)

    def advance(self) -> int:
        """Frame some more rows into `memory`, between `starts` and `ends`. Returns how many."""
        self.first = self.first + self.count
        self.count = min(IN_CACHE, self.field.count - self.first)
        if self.count:
            self.size = self._lay_out()
            if self.size > self.room:
                self.hold()
                self._grow()
                self.release()
            self._frame()
        return self.count

    def _grow(self) -> int:
        self.room = self.size + self.size // 4
        self.framed = bytearray(self.room)
        self.memory = native.memory(self.framed)
        return 0

    def _frame(self) -> None:
        self.field.frame(self.first, self.count, self.memory, self.ends)

    def _lay_out(self) -> int:
        """Give each row an empty place for its bytes. Returns the size of them all."""
        starts, ends = self.starts, self.ends
        for row in range(self.count):
            native.store64(ends, 8 * row, 0)
        self.field.most_framed_bytes(self.first, self.count, ends)
        total = 0
        for row in range(self.count):
            size = native.load64(ends, 8 * row)
            native.store64(starts, 8 * row, total)
            native.store64(ends, 8 * row, total)
            total += size
        return total
