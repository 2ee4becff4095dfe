"""Stamp a CSV: each record gets a key and a separator in front, and is otherwise untouched."""

from __future__ import annotations

import codecs
import csv
import io
import re
import struct
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from rowkey._files import streams, written
from rowkey._files.job import Job
from rowkey._files.records import Records
from rowkey._runtime import checks
from rowkey.columns._arrays import BadCellError
from rowkey.errors import InvalidValueError

_SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 100
_ROWS_AT_ONCE = 65_536
_UNCLOSED = "a quote that never closes. If quotes are plain characters here, pass --no-quotes."


def stamped(chunks: Iterator[bytes], job: Job) -> streams.Pieces:
    data = next(chunks)
    # A byte order mark, the lines to skip and blank lines stay as they are.
    line = rb"[^\r\n]*+(?:\r\n?+|\n|\Z)"
    preamble = re.match(rb"(?:\xef\xbb\xbf)?(?:%b){%d}[\r\n]*" % (line, job.skip), data)
    assert preamble
    yield preamble[0]
    data = data[preamble.end() :]
    rows_before = len(preamble[0].removeprefix(codecs.BOM_UTF8).splitlines())
    table = _Table(job, job.separator or _separator(data, job), rows_before)
    for chunk in chunks:
        yield from table.stamp(data)
        data = data[table.used :] + chunk
        if len(data) > streams.LONGEST_RECORD + len(chunk):
            raise table.refusal(0, f"is longer than 32 MB: it may have {_UNCLOSED}")
    # The scan needs a line end to finish a record, and the output must not gain it.
    ending = b"" if data.endswith(b"\n") or not data else b"\n"
    *pieces, last = [memoryview(b""), *table.stamp(data + ending)]
    if table.used < len(data):
        raise table.refusal(0, f"has {_UNCLOSED}")
    yield from [*pieces, last[: len(last) - len(ending)]]


def _separator(data: bytes, job: Job) -> str:
    """The one that gives the first rows equal numbers of cells."""
    even, cells, sample = [], {}, data + b"\n"
    for separator in _SEPARATORS:
        found = Records(sample, 0, ord(separator), job.has_quotes is not False, [], _SAMPLE_ROWS)
        widths = list(map(found.width, found.filled_rows()))
        cells[separator] = sum(widths) - len(widths)
        if len(set(widths)) == 1 and widths[0] > 1:
            even.append(separator)
    if len(even) > 1:
        raise InvalidValueError(
            f"the separator may be {even[0]!r} or {even[1]!r}: pass --separator"
        )
    return even[0] if even else max(cells, key=cells.__getitem__)


def _one(cell: str) -> tuple[bytes, bytes]:
    """As Arrow holds text. Making an array of a list would load pandas."""
    return struct.pack("<2q", 0, len(letters := cell.encode())), letters


class _Table:
    """Stamps whole records, the header first."""

    def __init__(self, job: Job, separator: str, rows_before: int) -> None:
        self._job, self._separator, self._rows_before = job, separator, rows_before
        self._quotes = job.has_quotes is not False
        self._width, self._dropped = 0, -1
        self._wanted: list[int] = []
        self._slots: list[int] = []
        self.used = 0
        """How many bytes of the last data were whole records."""

    def stamp(self, data: bytes) -> Iterator[memoryview]:
        self.used = 0
        while not self._width and (found := self._scan(data, 1)).count:
            if not found.filled:
                yield self._woven(found, *_one(""))
            elif label := self._read_first(found):
                yield self._woven(self._scan(data, 1), *_one(label))
        while self._width and (found := self._scan(data, _ROWS_AT_ONCE)).count:
            for row in found.unusual_rows(self._width):
                self._check(found, row)
            yield self._woven(found, *self._keys(found).buffers()[1:])

    def _scan(self, data: bytes, most: int) -> Records:
        return Records(data, self.used, ord(self._separator), self._quotes, self._wanted, most)

    def _woven(self, found: Records, ends: bytes, letters: bytes | None) -> memoryview:
        out = pa.allocate_buffer(found.end - found.start + found.count + len(letters or b""))
        size = found.weave(ends, letters or b"", self._dropped, out)
        self.used, self._rows_before = found.end, self._rows_before + found.count
        return memoryview(out)[:size]

    def _read_first(self, found: Records) -> str | None:
        """Returns the key column's name as a cell, if that record is a header."""
        job = self._job
        names = [str(number + 1) for number in range(found.width(0))]
        names = self._header(found.text(0)) if job.has_header else names
        try:
            positions = job.field_positions(names)
        except InvalidValueError as error:
            advice = "For a title above the header pass --skip, and for none --no-header."
            raise InvalidValueError(f"{error}. {advice if job.has_header else ''}") from None
        replaced = job.replaced_position(names)
        self._width, self._wanted = found.width(0), sorted({*positions, replaced} - {-1})
        self._slots = list(map(self._wanted.index, positions))
        self._dropped = self._wanted.index(replaced) if replaced >= 0 else -1
        if not job.has_header:
            return None
        if found.unusual_rows(self._width):
            self._check(found, 0)
        csv.writer(cell := io.StringIO(), delimiter=self._separator).writerow([job.name])
        return cell.getvalue().removesuffix("\r\n")

    def _header(self, record: bytes) -> list[str]:
        quoting: Any = csv.QUOTE_MINIMAL if self._quotes else csv.QUOTE_NONE
        try:
            text = record.decode(errors="replace")
            [names] = csv.reader([text], delimiter=self._separator, quoting=quoting)
        except csv.Error as error:
            raise self.refusal(0, f"is no header: {error}") from None
        if len(names) > 1 and not any(names[1:]):
            raise self.refusal(0, f"looks like a title, {checks.quote(names[0])}: pass --skip")
        return names

    def _check(self, found: Records, row: int) -> None:
        if found.width(row) != self._width:
            first = "header" if self._job.has_header else "first row"
            raise self.refusal(
                row,
                f"has {found.width(row)} cells, and the {first} has {self._width} with the "
                f"separator {self._separator!r}. For a title above the header pass --skip, for "
                "another separator --separator, and if quotes are plain characters --no-quotes.",
            )
        if self._job.has_quotes is None and self._may_be_several(found.text(row)):
            raise self.refusal(
                row,
                "has a quoted cell of several lines, and each of those lines could be a row. Pass "
                "--no-quotes if quotes are plain characters here, and --quotes if they are not.",
            )

    def _may_be_several(self, record: bytes) -> bool:
        """Many programs write tabs or bars and never quote, so a stray quote may swallow rows."""
        lines = record.splitlines()
        is_striking = len(lines) > 2 and all(lines) and self._width > 1 and record.count(b'"') == 2
        if self._separator in ",;" and not is_striking:  # Those are quoted as a rule.
            return False
        separator = self._separator.encode()
        return all(line.count(separator) == self._width - 1 for line in lines if line)

    def _keys(self, found: Records) -> pa.Array:
        try:
            cells = [
                written.checked(self._cells(found, slot), part)
                for slot, part in zip(self._slots, self._job.parts, strict=True)
            ]
            return self._job.written_keys(found.filled, cells)
        except BadCellError as error:
            row = self._rows_before + found.filled_rows()[error.row] + 1
            raise BadCellError(row, error.cause) from None

    def _cells(self, found: Records, slot: int) -> pa.Array:
        ends, letters = map(pa.allocate_buffer, (4 * found.filled + 4, found.end - found.start))
        found.cells(slot, ends, letters)
        return pa.Array.from_buffers(pa.binary(), found.filled, [None, ends, letters])

    def refusal(self, row: int, fault: str) -> InvalidValueError:
        return InvalidValueError(f"row {self._rows_before + row + 1} {fault}")
