"""Stamp a CSV: each record gets a key and a separator in front, and is otherwise untouched."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO, NamedTuple, NoReturn

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from tqdm import tqdm

from rowkey._files import records
from rowkey._files.job import Job
from rowkey._runtime import checks
from rowkey.errors import InvalidValueError

_CHUNK = 4 * 2**20
_LONGEST_RECORD = 32 * 2**20
_SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 100


class _Records(NamedTuple):
    text: pa.Array
    cells: pa.Array
    filled: pa.Array
    used: int


def _scan(data: bytes, separator: str, dropped: int = -1) -> _Records:
    out = pa.allocate_buffer(len(data)) if dropped >= 0 else pa.py_buffer(data)
    ends, widths = (pa.allocate_buffer(4 * len(data) + 4) for _ in range(2))
    count, used = records.scan(data, len(data), ord(separator), dropped, out, ends, widths)
    widths = pa.Array.from_buffers(pa.int32(), count, [None, widths])
    text = pa.Array.from_buffers(pa.binary(), count, [None, ends, out])
    one = pa.scalar(1, pa.int32())
    return _Records(
        text, pc.shift_right(widths, one), pc.equal(pc.bit_wise_and(widths, one), one), used
    )


def stamp(start: bytes, reader: BinaryIO, writer: BinaryIO, job: Job, bar: tqdm[NoReturn]) -> None:
    def read() -> bytes:
        bar.update(len(chunk := reader.read(_CHUNK)))
        return bytes(chunk)

    chunks: Iterator[bytes] = chain([start + read()], iter(read, b""))
    try:
        if job.encoding:
            text = codecs.iterdecode(chunks, job.encoding)
            stamped = codecs.iterdecode(map(bytes, _stamped(map(str.encode, text), job)), "utf-8")
            writer.writelines(codecs.iterencode(stamped, job.encoding))
        else:
            writer.writelines(_stamped(chunks, job))
    except (UnicodeError, LookupError) as error:
        raise InvalidValueError(f"cannot use the encoding {job.encoding}: {error}") from None


def _stamped(chunks: Iterator[bytes], job: Job) -> Iterator[bytes | memoryview]:
    data = next(chunks, b"")
    if b"\0" in data[:1024]:
        raise InvalidValueError(
            "the input is neither Parquet nor 8-bit text: for UTF-16, pass --encoding utf-16"
        )
    # A byte order mark, the lines to skip and blank lines stay as they are.
    line = rb"[^\r\n]*+(?:\r\n?+|\n|\Z)"
    preamble = re.match(rb"(?:\xef\xbb\xbf)?(?:%b){%d}[\r\n]*" % (line, job.skip), data)
    assert preamble
    yield preamble[0]
    data = data[preamble.end() :]
    table = _Table(
        job,
        job.separator or _separator(data),
        len(preamble[0].removeprefix(codecs.BOM_UTF8).splitlines()),
    )
    for chunk in chunks:
        used, stamped = table.stamp(data)
        yield stamped
        data = data[used:] + chunk
        if len(data) > _LONGEST_RECORD + _CHUNK:
            raise table.refusal(0, "is longer than 32 MB: it may have a quote that never closes")
    # The scan needs a line end to finish a record, and the output must not gain it.
    ending = b"" if data.endswith(b"\n") or not data else b"\n"
    used, stamped = table.stamp(data + ending)
    if used < len(data):
        raise table.refusal(0, "has a quote that never closes")
    yield stamped[: len(stamped) - len(ending)]


def _separator(data: bytes) -> str:
    """The one that gives the first rows equal numbers of cells."""
    even, cells = [], {}
    for separator in _SEPARATORS:
        found = _scan(data + b"\n", separator)
        widths = found.cells[:_SAMPLE_ROWS].filter(found.filled[:_SAMPLE_ROWS]).to_pylist()
        cells[separator] = sum(widths) - len(widths)
        if len(set(widths)) == 1 and widths[0] > 1:
            even.append(separator)
    if len(even) > 1:
        raise InvalidValueError(
            f"the separator may be {even[0]!r} or {even[1]!r}: pass --separator"
        )
    return even[0] if even else max(cells, key=cells.__getitem__)


class _Table:
    """Stamps whole records, the header first."""

    def __init__(self, job: Job, separator: str, rows_before: int) -> None:
        self._job, self._separator, self._rows_before = job, separator, rows_before
        self._names: list[str] = []
        self._positions: list[int] = []
        self._replaced = -1

    def stamp(self, data: bytes) -> tuple[int, bytes | memoryview]:
        """Returns how many bytes were whole records, and those with their keys."""
        found = _scan(data, self._separator)
        rows, labels = found.filled, []
        if not self._names and (header := pc.index(rows, True).as_py()) >= 0:
            labels = [self._read_header(found.text[header].as_py(), header)]
        if not self._names:
            self._rows_before += len(rows)
            return found.used, data[: found.used]
        if (ragged := pc.and_(rows, pc.not_equal(found.cells, len(self._names)))).true_count:
            row = pc.index(ragged, True).as_py()
            raise self.refusal(
                row,
                f"has {found.cells[row]} cells, and the header has {len(self._names)} with the "
                f"separator {self._separator!r}. For a title above the header pass --skip, and "
                "for another separator --separator.",
            )
        count = rows.true_count - len(labels)
        columns = self._columns(found, len(labels)) if self._positions else []
        keys = self._job.keys(count, columns, True).cast(pa.binary())
        keys = pa.concat_arrays([pa.array(labels, pa.binary()), keys])
        text = (
            found.text if self._replaced < 0 else _scan(data, self._separator, self._replaced).text
        )
        self._rows_before += len(text)
        return found.used, _bytes_of(self._joined(keys, text, found))

    def _joined(self, keys: pa.Array, text: pa.Array, found: _Records) -> pa.Array:
        between: Any = (
            b"" if len(self._names) == 1 and self._replaced == 0 else self._separator.encode()
        )
        if len(keys) < len(text):
            # An empty row gets no key, and a separator only if it has some already.
            keys = pc.replace_with_mask(pa.repeat(b"", len(text)), found.filled, keys)
            between = pc.if_else(pc.or_(found.filled, pc.greater(found.cells, 1)), between, b"")
        return pc.binary_join_element_wise(keys, text, between)

    def _read_header(self, record: bytes, row: int) -> bytes:
        """Returns the key column's name, as a cell."""
        try:
            [names] = csv.reader([record.decode(errors="replace")], delimiter=self._separator)
        except csv.Error as error:
            raise self.refusal(row, f"is no header: {error}") from None
        if len(names) > 1 and not any(names[1:]):
            raise self.refusal(row, f"looks like a title, {checks.quote(names[0])}: pass --skip")
        self._names = names
        try:
            self._positions = self._job.field_positions(names)
        except InvalidValueError as error:
            raise InvalidValueError(
                f"{error}. For a title above the header, pass --skip."
            ) from None
        self._replaced = self._job.replaced_position(names)
        csv.writer(cell := io.StringIO(), delimiter=self._separator).writerow([self._job.name])
        return cell.getvalue().removesuffix("\r\n").encode()

    def _columns(self, found: _Records, headers: int) -> list[pa.ChunkedArray]:
        numbers = list(map(str, range(len(self._names))))
        wanted = [numbers[position] for position in self._positions]
        # In Arrow's own memory: a thread of its that frees Python's can abort the exit.
        body = pa.BufferOutputStream()
        body.write(b"\n")  # The parser would drop a U+FEFF at the very start.
        body.write(_bytes_of(found.text.filter(found.filled)[headers:]))
        options = pyarrow.csv.ReadOptions(column_names=numbers, block_size=body.tell() + 1)
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body.getvalue()),
            options,
            pyarrow.csv.ParseOptions(delimiter=self._separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                include_columns=sorted(set(wanted)), column_types=dict.fromkeys(wanted, pa.binary())
            ),
        )
        try:
            return [table[number].cast(pa.string()) for number in wanted]
        except pa.ArrowInvalid:
            rows = pc.indices_nonzero(found.filled).to_pylist()[headers:]
            cells = (pair for n in wanted for pair in zip(rows, table[n].to_pylist(), strict=True))
            row, cell = min(
                pair for pair in cells if pair[1].decode(errors="ignore").encode() != pair[1]
            )
            raise self.refusal(
                row, f"has {checks.quote(cell)}, which is not UTF-8: pass --encoding"
            ) from None

    def refusal(self, row: int, fault: str) -> InvalidValueError:
        return InvalidValueError(f"row {self._rows_before + row + 1} {fault}")


def _bytes_of(array: pa.Array) -> bytes | memoryview:
    """The values of a binary array, back to back."""
    if not len(array):
        return b""
    _, offsets, data = array.buffers()
    ends = memoryview(offsets).cast("B")[: 4 * (array.offset + len(array) + 1)].cast("i")
    return memoryview(data).cast("B")[ends[array.offset] : ends[-1]]
