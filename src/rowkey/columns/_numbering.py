"""Give equal rows one number: a hash table over their framed bytes, which it compares in full.

A slot is the top half of a row's hash above the place of its entry, in words; 0 is empty. An entry
is the row's number, as a uint32, and its bytes. No framed row begins another, so it needs no size.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from rowkey._codecs import hashes
from rowkey._runtime import native
from rowkey.columns import _rows
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    from typing_extensions import Buffer

_MOST_BYTES = 2**35
_MOST_ROWS = 2**31
_BYTES_AROUND_A_ROW = 12
_WORD = 8


class Numbering:
    """Numbers from 0, in the order in which rows first appear."""

    def __init__(self) -> None:
        self.next_number = self._entries = self._room = 0
        self._bits, self._used = 1, 8
        self._slot_owner, self._entry_owner = bytearray(16), bytearray()
        self._slots = native.memory(self._slot_owner)

    def number(self, fields: list[_rows.Field], out: Buffer, repeats_count: bool) -> None:
        """Write a uint32 for each row. With `repeats_count`, a repeated row uses up a number."""
        rows, target = _rows.Rows(fields), native.memory(out)
        hashed = native.scratch(8 * _rows.IN_CACHE)
        rows.release()
        while rows.advance():
            needed = self._used + rows.size + _BYTES_AROUND_A_ROW * rows.count
            is_crowded = 2 * (self._entries + rows.count) >> self._bits > 0
            if needed > self._room or is_crowded or self.next_number > _MOST_ROWS:
                rows.hold()
                self._grow(needed, self._entries + rows.count)
                rows.release()
            self._look_ahead(rows, hashed)
            for row in range(rows.count):
                entries, number = self._entries, self._find(rows, row, hashed)
                native.store32(target, 4 * (rows.first + row), number)
                if repeats_count or self._entries > entries:
                    self.next_number = self.next_number + 1
        rows.hold()

    def _look_ahead(self, rows: _rows.Rows, hashed: native.Memory) -> None:
        """Hash the rows, and fetch what they will need side by side: each fetch is a long wait."""
        shift = 64 - self._bits
        for row in range(rows.count):
            start, end = native.load64(rows.starts, 8 * row), native.load64(rows.ends, 8 * row)
            word = hashes.xxh64(rows.memory, start, end)
            native.store64(hashed, 8 * row, word)
            native.prefetch(self._slots, 8 * (word >> shift))
        for row in range(rows.count):
            word = native.load64(hashed, 8 * row)
            slot = native.load64(self._slots, 8 * (word >> shift))
            native.prefetch(self._memory, 8 * (slot & native.MASK32))

    def _find(self, rows: _rows.Rows, row: int, hashed: native.Memory) -> int:
        """The row's number, which is the next one if the row is new."""
        start, word = native.load64(rows.starts, 8 * row), native.load64(hashed, 8 * row)
        size = native.load64(rows.ends, 8 * row) - start
        position = word >> (64 - self._bits)
        slot = native.load64(self._slots, 8 * position)
        while slot:
            at = 8 * (slot & native.MASK32)
            if slot >> 32 == word >> 32 and native.is_same(
                self._memory, at + 4, rows.memory, start, size
            ):
                return native.load32(self._memory, at)
            position = self._after(position)
            slot = native.load64(self._slots, 8 * position)
        native.store64(self._slots, 8 * position, word >> 32 << 32 | self._used >> 3)
        native.store32(self._memory, self._used, self.next_number)
        native.copy(self._memory, self._used + 4, rows.memory, start, size)
        self._used = self._used + (4 + size + 7 >> 3 << 3)
        self._entries = self._entries + 1
        return self.next_number

    def _after(self, position: int) -> int:
        return 0 if position + 1 >> self._bits else position + 1

    def _grow(self, needed: int, entries: int) -> int:
        if needed > _MOST_BYTES or self.next_number > _MOST_ROWS or entries >= _MOST_ROWS:
            raise InvalidValueError("known= takes 2**31 natural keys, or 32 GB of them, at most")
        if needed > self._room:
            self._room = min(needed + needed // 2, _MOST_BYTES)
            self._entry_owner.extend(bytes(self._room - len(self._entry_owner)))
            self._memory = native.memory(self._entry_owner)
        if 2 * entries >> self._bits:
            old_owner, old_size = self._slot_owner, len(self._slot_owner)
            while 2 * entries >> self._bits:
                self._bits += 1
            self._slot_owner = bytearray(_WORD << self._bits)
            self._slots = native.memory(self._slot_owner)
            self._move(native.memory(old_owner), old_size)
        return 0

    def _move(self, old: native.Memory, size: int) -> None:
        for at in range(0, size, 8):
            slot = native.load64(old, at)
            if slot:
                position = slot >> (64 - self._bits)
                while native.load64(self._slots, 8 * position):
                    position = self._after(position)
                native.store64(self._slots, 8 * position, slot)
