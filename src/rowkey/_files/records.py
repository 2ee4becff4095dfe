"""Find the records of a CSV without decoding them, so that every cell keeps its exact bytes.

A parser and a writer would change the quoting, and with it what NULL means to a database.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from rowkey._runtime import native

if TYPE_CHECKING:
    from typing_extensions import Buffer

_QUOTE, _CR, _LF = ord('"'), ord("\r"), ord("\n")
_ONES, _TOPS, _BYTE_NUMBERS = 0x0101010101010101, 0x8080808080808080, 0x0001020304050607
# A record's entry is uint32s: its end, its cells, these flags, and each wanted cell's two ends.
_IS_FILLED, _HAS_LINES = 1, 2
_CELLS, _FLAGS, _SPANS = 4, 8, 12


class Records:
    """Up to `most` whole records of `data`, from `start`. `wanted` are columns, in rising order."""

    def __init__(
        self, data: bytes, start: int, separator: int, quotes: bool, wanted: list[int], most: int
    ) -> None:
        self._stride = _SPANS + 8 * len(wanted)
        columns = b"".join([column.to_bytes(4, "little") for column in [*wanted, 2**32 - 1]])
        entries = bytearray(self._stride * (min(most, len(data) - start) + 1))
        self._owners = data, columns, entries
        self._data, self._size = native.memory(data), len(data)
        self._wanted, self._entries = native.memory(columns), native.memory(entries)
        self._separator, self._quotes = separator, quotes
        self.start = self.end = start
        self.count = self.filled = 0
        """How many records there are, and how many of them have anything in a cell."""
        self._scan(most)

    def _scan(self, most: int) -> None:
        gil = native.release_gil()
        while self.count < most and self._scan_record():
            pass
        native.regain_gil(gil)

    def _scan_record(self) -> bool:
        data, size, at = self._data, self._size, self.end
        entry, cell, slot, flags = self._stride * self.count, 0, 0, 0
        while True:
            start = at
            # A quote opens only at a cell's start, and again right after it closed.
            while self._quotes and at < size and data[at] == _QUOTE:
                at = _find(data, at + 1, size, _QUOTE)
                while at < size and data[at] != _QUOTE:
                    at, flags = _find(data, at + 1, size, _QUOTE), flags | _HAS_LINES
                at = min(at + 1, size)
            at = _find(data, at, size, self._separator)
            if at == size or (data[at] == _CR and at + 1 == size):
                return False  # The rest of the record, or its line feed, is still to come.
            if not flags & _IS_FILLED and not self._is_blank(start, at):
                flags |= _IS_FILLED
            if cell == native.load32(self._wanted, 4 * slot):
                native.store32(self._entries, entry + _SPANS + 8 * slot, start)
                native.store32(self._entries, entry + _SPANS + 8 * slot + 4, at)
                slot += 1
            cell, at = cell + 1, at + 1
            if data[at - 1] != self._separator:
                break
        self.end = at + 1 if data[at - 1] == _CR and data[at] == _LF else at
        native.store32(self._entries, entry, self.end)
        native.store32(self._entries, entry + _CELLS, cell)
        native.store32(self._entries, entry + _FLAGS, flags)
        self.count, self.filled = self.count + 1, self.filled + (flags & _IS_FILLED)
        return True

    def _is_blank(self, start: int, end: int) -> bool:
        data = self._data
        if self._quotes and end == start + 2 and data[start] == data[start + 1] == _QUOTE:
            return True
        while start < end and (data[start] == ord(" ") or data[start] == ord("\t")):
            start += 1
        return start == end

    def _read(self, row: int, part: int) -> int:
        return native.load32(self._entries, self._stride * row + part)

    def text(self, row: int) -> bytes:
        return self._owners[0][self._read(row - 1, 0) if row else self.start : self._read(row, 0)]

    def width(self, row: int) -> int:
        return self._read(row, _CELLS)

    def filled_rows(self) -> list[int]:
        return [row for row in range(self.count) if self._read(row, _FLAGS) & _IS_FILLED]

    def unusual_rows(self, width: int) -> list[int]:
        """The filled ones of another width, or of several lines."""
        found = []
        for row in range(self.count):
            flags = self._read(row, _FLAGS)
            if flags & _IS_FILLED and (flags & _HAS_LINES or self._read(row, _CELLS) != width):
                found.append(row)
        return found

    def cells(self, slot: int, ends: Buffer, out: Buffer) -> None:
        """The filled rows' cells of one wanted column, without their quotes, as Arrow text."""
        data, target, end_list = self._data, native.memory(out), native.memory(ends)
        written = cell = 0
        native.store32(end_list, 0, 0)
        gil = native.release_gil()
        for row in range(self.count):
            if not self._read(row, _FLAGS) & _IS_FILLED:
                continue
            start, end = self._read(row, _SPANS + 8 * slot), self._read(row, _SPANS + 8 * slot + 4)
            while self._quotes and start < end and data[start] == _QUOTE:
                at = _find(data, start + 1, end, _QUOTE)
                while data[at] != _QUOTE:
                    at = _find(data, at + 1, end, _QUOTE)
                size = at - start if at + 1 < end and data[at + 1] == _QUOTE else at - start - 1
                native.copy(target, written, data, start + 1, size)
                written, start = written + size, at + 1
            native.copy(target, written, data, start, end - start)
            written, cell = written + end - start, cell + 1
            native.store32(end_list, 4 * cell, written)
        native.regain_gil(gil)

    def weave(self, key_ends: Buffer, keys: Buffer, dropped: int, out: Buffer) -> int:
        """Write the records, each filled one after a key. Returns the size.

        `dropped` is the slot of a wanted column to leave out, or -1. `key_ends` are int64.
        """
        data, target = self._data, native.memory(out)
        end_list, letters = native.memory(key_ends), native.memory(keys)
        column = -1
        if dropped >= 0:
            column = native.load32(self._wanted, 4 * dropped)
        written, key, start = 0, 0, self.start
        gil = native.release_gil()
        for row in range(self.count):
            end, width = self._read(row, 0), self._read(row, _CELLS)
            is_filled = self._read(row, _FLAGS) & _IS_FILLED
            if is_filled:
                first = native.load64(end_list, 8 * key)
                size = native.load64(end_list, 8 * key + 8) - first
                native.copy(target, written, letters, first, size)
                written, key = written + size, key + 1
            # An empty row gets no key, and a separator only if it has some already.
            if is_filled or width > 1:
                if column != 0:
                    target[written] = self._separator
                    written += 1
                if 0 <= column < width:
                    size = max(self._read(row, _SPANS + 8 * dropped) - 1 - start, 0)
                    native.copy(target, written, data, start, size)
                    written, start = written + size, self._read(row, _SPANS + 8 * dropped + 4)
            native.copy(target, written, data, start, end - start)
            written, start = written + end - start, end
        native.regain_gil(gil)
        return written


def _find(data: native.Memory, at: int, size: int, byte: int) -> int:
    """The first of that byte or a line end, else `size`. It looks at eight bytes at once."""
    while at + 8 <= size:
        word = native.load64(data, at)
        hits = _zero_bytes(word ^ _ONES * byte)
        hits |= _zero_bytes(word ^ _ONES * ord("\n")) | _zero_bytes(word ^ _ONES * ord("\r"))
        if hits:
            return at + (((hits & 0 - hits) >> 7) * _BYTE_NUMBERS >> 56 & 7)
        at += 8
    while at < size and data[at] != byte and data[at] != _LF and data[at] != _CR:
        at += 1
    return at


def _zero_bytes(word: int) -> int:
    """The top bit of the first byte that is zero, and perhaps of some after it."""
    return (word - _ONES) & ~word & _TOPS
