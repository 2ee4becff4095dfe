"""Loops over Arrow buffers. All but the SHA-256 one run without the GIL."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rowkey._codecs import framing, hashes
from rowkey._ids import derived, unified
from rowkey._runtime import native

if TYPE_CHECKING:
    from typing_extensions import Buffer

# How a column lays out its values, where it is not a width in bytes.
OFFSETS32, OFFSETS64, VIEWS = -4, -8, -16
ALREADY_FRAMED = 0

_OFFSETS32, _OFFSETS64 = OFFSETS32, OFFSETS64
_LONGEST_INLINE_VIEW = 12
_ROWS_IN_CACHE = 512


class Field:
    """One Arrow array, with the framing tag of its values."""

    def __init__(self, array: Any, layout: int, tag: int, units_per_second: int = 1) -> None:
        validity, values, *data = [buffer or b"" for buffer in array.buffers()]
        table = native.memory_table(data)
        self.owners = (array, validity, values, data, table)
        self.layout, self.tag, self.units_per_second = layout, tag, units_per_second
        self.growth = framing.DECIMAL_GROWTH if tag == ord("m") else 5
        self.following: Field | None = None  # A chain can be walked without the GIL.
        self.offset, self.has_nulls = array.offset, array.null_count > 0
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
            else:
                native.copy(out, at, source, start, size)
                at += size
            native.store64(ends, 8 * row, at)
        if self.following is not None:
            self.following.frame(first, count, out, ends)

    def put_time(self, out: native.Memory, at: int, units: int) -> int:
        seconds, rest = units // self.units_per_second, units % self.units_per_second
        if rest < 0:  # C rounds towards zero.
            seconds, rest = seconds - 1, rest + self.units_per_second
        return framing.put_time(out, at, seconds, rest * (1_000_000_000 // self.units_per_second))


def derive_rows(fields: list[Field], count: int, out: Buffer, wide: bool) -> None:
    """Frame some rows a column at a time, and hash them while they are in the cache."""
    field = fields[0]
    for position in range(1, len(fields)):
        linked = fields[position - 1]
        linked.following = fields[position]
    starts, ends = native.scratch(8 * _ROWS_IN_CACHE), native.scratch(8 * _ROWS_IN_CACHE)
    target, memory, room, first = native.memory(out), native.memory(b""), 0, 0
    gil = native.release_gil()
    while first < count:
        rows = min(_ROWS_IN_CACHE, count - first)
        size = _lay_out(field, first, rows, starts, ends)
        if size > room:
            native.regain_gil(gil)
            room = size + size // 4
            framed = bytearray(room)
            memory = native.memory(framed)
            gil = native.release_gil()
        field.frame(first, rows, memory, ends)
        if wide:
            native.regain_gil(gil)
            for row in range(rows):
                start, end = native.load64(starts, 8 * row), native.load64(ends, 8 * row)
                high, low = derived.words_of_framed(memory[start:end])
                native.store64_big(target, 16 * (first + row), high)
                native.store64_big(target, 16 * (first + row) + 8, low)
            gil = native.release_gil()
        else:
            for row in range(rows):
                start, end = native.load64(starts, 8 * row), native.load64(ends, 8 * row)
                native.store64(target, 8 * (first + row), hashes.xxh64(memory, start, end))
        first += rows
    native.regain_gil(gil)


def _lay_out(
    field: Field, first: int, rows: int, starts: native.Memory, ends: native.Memory
) -> int:
    """Give each row an empty place for its bytes. Returns the size of them all."""
    for row in range(rows):
        native.store64(ends, 8 * row, 0)
    field.most_framed_bytes(first, rows, ends)
    total = 0
    for row in range(rows):
        size = native.load64(ends, 8 * row)
        native.store64(starts, 8 * row, total)
        native.store64(ends, 8 * row, total)
        total += size
    return total


def fnv1a_rows(field: Field, count: int, out: Buffer) -> bool:
    """Returns whether a row could be one that `fnv1a` refuses."""
    target, doubtful = native.memory(out), False
    gil = native.release_gil()
    for row in range(count):
        word = 0
        if not field.is_null(row):
            source, start, size = field.locate(row)
            word = hashes.fnv1a(source, start, start + size)
            doubtful = doubtful or size == 0 or not ord("!") <= source[start] <= ord("~")
        native.store64(target, 8 * row, word)
    native.regain_gil(gil)
    return doubtful


def partition_rows(rows: Buffer, count: int, out: Buffer, partitions: int) -> None:
    source, target = native.memory(rows), native.memory(out)
    gil = native.release_gil()
    for row in range(count):
        number = unified.partition_of(native.load64(source, 8 * row), partitions)
        native.store32(target, 4 * row, number)
    native.regain_gil(gil)


def bit_rows(rows: Buffer, count: int, out: Buffer, shift: int, mask: int) -> None:
    """`(id >> shift) & mask` of 128-bit ids, for bits that lie in one of their two words."""
    source, target = native.memory(rows), native.memory(out)
    at = 0 if shift >= 64 else 8
    gil = native.release_gil()
    for row in range(count):
        word = native.load64_big(source, 16 * row + at)
        native.store64(target, 8 * row, word >> (shift & 63) & mask)
    native.regain_gil(gil)
