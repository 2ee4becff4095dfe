"""Loops over Arrow buffers, which run without the GIL."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rowkey._codecs import hashes
from rowkey._ids import derived, unified
from rowkey._runtime import native
from rowkey.columns import _rows

if TYPE_CHECKING:
    from typing_extensions import Buffer

_48_BITS = 0xFFFF_FFFF_FFFF


def derive_rows(fields: list[_rows.Field], out: Buffer) -> None:
    rows, target = _rows.Rows(fields), native.memory(out)
    rows.release()
    while rows.advance():
        for row in range(rows.count):
            start, end = native.load64(rows.starts, 8 * row), native.load64(rows.ends, 8 * row)
            native.store64(target, 8 * (rows.first + row), hashes.xxh64(rows.memory, start, end))
    rows.hold()


def derive_uuid_rows(fields: list[_rows.Field], out: Buffer) -> None:
    rows, target, needs_gil = _rows.Rows(fields), native.memory(out), derived.needs_gil
    rows.release()
    while rows.advance():
        if needs_gil:
            rows.hold()
        for row in range(rows.count):
            start, end = native.load64(rows.starts, 8 * row), native.load64(rows.ends, 8 * row)
            derived.write_row(rows.memory, start, end - start, target, 16 * (rows.first + row))
        if needs_gil:
            rows.release()
    rows.hold()


def fnv1a_rows(field: _rows.Field, count: int, out: Buffer) -> bool:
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


def time_rows(rows: Buffer, count: int, out: Buffer, shift: int) -> bool:
    """48 bits of each 128-bit id, which lie in one of its words. Returns whether all are UUIDv7."""
    source, target = native.memory(rows), native.memory(out)
    at, versions = 0 if shift >= 64 else 8, 0
    gil = native.release_gil()
    for row in range(count):
        word = native.load64_big(source, 16 * row + at)
        native.store64(target, 8 * row, word >> (shift & 63) & _48_BITS)
        versions |= source[16 * row + 6] >> 4 ^ 7
    native.regain_gil(gil)
    return versions == 0


def start_rows(rows: Buffer, count: int, out: Buffer, size: int, kept: int) -> None:
    """The first `kept` bytes of each row of that size."""
    source, target = native.memory(rows), native.memory(out)
    gil = native.release_gil()
    for row in range(count):
        for at in range(kept):
            target[kept * row + at] = source[size * row + at]
    native.regain_gil(gil)
