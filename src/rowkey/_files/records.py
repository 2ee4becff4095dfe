"""Find the records of a CSV without decoding them, so that every cell keeps its exact bytes.

A parser and a writer would change the quoting, and with it what NULL means to a database.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from rowkey._runtime import native

if TYPE_CHECKING:
    from typing_extensions import Buffer

_QUOTE, _CR, _LF = ord('"'), ord("\r"), ord("\n")


def scan(
    data: Buffer, size: int, separator: int, dropped: int, out: Buffer, ends: Buffer, widths: Buffer
) -> tuple[int, int]:
    """Find the whole records. Unless `dropped` is -1, copy them to `out` without that column.

    `ends` gets each record's end after a first 0, and `widths` twice its number of cells,
    plus one if any is filled. Both hold int32. Returns the records found and the bytes used.
    """
    source, target = native.memory(data), native.memory(out)
    end_list, width_list = native.memory(ends), native.memory(widths)
    records = used = written = at = cell = filled = 0
    native.store32(end_list, 0, 0)
    gil = native.release_gil()
    while at < size:
        start = at
        at = _cell_end(source, at, size, separator)
        if at == size or (source[at] == _CR and at + 1 == size):
            break  # The rest of the record, or its line feed, is still to come.
        if not filled and not _is_blank(source, start, at):
            filled = 1
        is_last = source[at] != separator
        end = at + 2 if source[at] == _CR and source[at + 1] == _LF else at + 1
        if dropped >= 0:
            if cell == dropped:
                written -= 1 if is_last and cell > 0 else 0  # The separator before it.
                start = at if is_last else end
            native.copy(target, written, source, start, end - start)
        written += end - start
        at, cell = end, cell + 1
        if is_last:
            native.store32(width_list, 4 * records, 2 * cell + filled)
            records, used, cell, filled = records + 1, at, 0, 0
            native.store32(end_list, 4 * records, written)
    native.regain_gil(gil)
    return records, used


def _cell_end(source: native.Memory, at: int, size: int, separator: int) -> int:
    # A quote opens only at a cell's start, and again right after it closed.
    while at < size and source[at] == _QUOTE:
        at += 1
        while at < size and source[at] != _QUOTE:
            at += 1
        at = min(at + 1, size)
    while at < size and source[at] != separator and source[at] != _LF and source[at] != _CR:
        at += 1
    return at


def _is_blank(source: native.Memory, start: int, end: int) -> bool:
    if end == start + 2 and source[start] == source[start + 1] == _QUOTE:
        return True
    while start < end and (source[start] == ord(" ") or source[start] == ord("\t")):
        start += 1
    return start == end
