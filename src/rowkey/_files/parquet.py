"""Stamp a Parquet file: each row group gets a chunk of keys, and its own chunks are copied.

Reading and writing the other columns would change every type that pyarrow does not know.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rowkey._files import footer, notes, streams
from rowkey._files.footer import Struct
from rowkey._files.job import Job
from rowkey.columns import _output as output
from rowkey.columns._arrays import BadCellError
from rowkey.errors import InvalidValueError

_BATCH_BYTES = 16 * 2**20
_MOST_BATCH_ROWS = 2**18
_CODECS = {"UNCOMPRESSED": "NONE", "GZIP": "GZIP", "ZSTD": "ZSTD"}
_PAGES = (footer.DATA_PAGE, footer.INDEX_PAGE, footer.DICTIONARY_PAGE)
# These left a page's header out of a chunk's size.
_WRITERS_WITH_WRONG_SIZES = rb"parquet-mr( version 1\.[0-2]\.|$)"


def stamp(
    path: Path,
    writer: BinaryIO,
    job: Job,
    partition: Mapping[str, str | None],
    count: Callable[[int], object],
) -> None:
    """`partition` has the columns that the path gives, and `count` is told of the bytes copied."""
    # Arrow's own file: a thread of its that frees Python's buffers can abort the exit.
    with pa.OSFile(str(path)) as file:
        streams.write_behind(writer, _Copy(file, job, partition, count).pieces())


class _Copy:
    def __init__(
        self,
        file: pa.OSFile,
        job: Job,
        partition: Mapping[str, str | None],
        count: Callable[[int], object],
    ) -> None:
        self._file, self._job, self._partition, self._count = file, job, partition, count
        self._source = _opened(file, "ns")
        self._tree, self._own = footer.read(file), self._source.schema_arrow.names
        names = [*self._own, *(name for name in partition if name not in self._own)]
        self._fields = [names[position] for position in job.field_positions(names)]
        self._read = list(set(self._fields) & set(self._own))
        self._replaced = job.replaced_position(self._own)
        self._text = output.wants_text(job.key_type, job.text)
        self._key = pa.field(
            job.name, pa.string() if self._text else output.stored_type(job.key_type)
        )
        self._position = len(footer.MAGIC)
        if footer.ENCRYPTION in self._tree:
            raise InvalidValueError("the input is encrypted Parquet, which stamp cannot add to")
        if re.match(_WRITERS_WITH_WRONG_SIZES, self._tree.get(footer.CREATED_BY, b"")):
            raise InvalidValueError("the input is from parquet-mr before 1.3: write it anew first")
        if _has_far_times(file, self._source.schema, self._read):
            self._source = _opened(file, "us")

    def pieces(self) -> streams.Pieces:
        dropped = self._change_schema()
        yield footer.MAGIC
        groups, first_row = self._tree[footer.ROW_GROUPS], 0
        for number, group in enumerate(groups):
            if not group[footer.ROWS]:
                continue
            start, chunks = self._position, group[footer.CHUNKS]
            keys: list[Struct] = []
            yield from self._key_pages(number, first_row, keys)
            del chunks[dropped]
            for chunk in chunks:
                yield from self._copied(chunk)
            chunks.insert(0, _joined(keys, start, self._key.type == pa.int64()))
            group[footer.GROUP_BYTES] = sum(each[footer.DETAILS][footer.BYTES] for each in chunks)
            group.change(footer.GROUP_START, start)
            group.change(footer.GROUP_SIZE, self._position - start)
            group.drop(footer.ORDINAL, *[footer.SORTED_BY] * (self._replaced >= 0))
            for column in group.get(footer.SORTED_BY, ()):
                column[footer.COLUMN] += 1
            first_row += group[footer.ROWS]
        groups[:] = [group for group in groups if group[footer.ROWS]]
        yield footer.ending(self._tree)

    def _change_schema(self) -> slice:
        """Returns the chunks of each row group that are left out."""
        tree, ours = self._tree, footer.read(self._file_of(pa.array([], self._key.type), "NONE"))
        schema, elements, chunks, name = tree[footer.SCHEMA], slice(0), slice(0), None
        if self._replaced >= 0:
            elements, chunks = list(footer.top_columns(schema))[self._replaced]
            name = self._own[self._replaced]
        del schema[elements]
        schema.insert(1, ours[footer.SCHEMA][1])
        schema[0][footer.CHILDREN] += name is None
        if (orders := tree.get(footer.COLUMN_ORDERS)) is not None:
            del orders[chunks]
            orders.insert(0, ours[footer.COLUMN_ORDERS][0])
        for note in tree.get(footer.NOTES, ()):
            if footer.VALUE in note:
                note[footer.VALUE] = notes.updated(
                    note[footer.KEY], note[footer.VALUE], self._key, name
                )
        return chunks

    def _key_pages(self, number: int, first_row: int, chunks: list[Struct]) -> streams.Pieces:
        """Each batch is written as a file of its own. Without a dictionary, their pages add up."""
        group = self._source.metadata.row_group(number)
        codec = _CODECS.get(group.column(0).compression, "SNAPPY")
        for rows, read in self._batches(number):
            columns = [
                read[name]
                if name in self._own
                else pa.repeat(pa.scalar(self._partition[name], pa.string()), rows)
                for name in self._fields
            ]
            try:
                keys = self._job.keys(rows, columns, self._text).cast(self._key.type)
            except BadCellError as error:
                raise BadCellError(first_row + error.row + 1, error.cause) from None
            [written] = footer.read(file := self._file_of(keys, codec))[footer.ROW_GROUPS]
            chunks += written[footer.CHUNKS]
            details = chunks[-1][footer.DETAILS]
            file.seek(details[footer.DATA_PAGE])
            yield file.read_buffer(details[footer.SIZE])
            self._position, first_row = self._position + details[footer.SIZE], first_row + rows

    def _batches(self, number: int) -> Iterator[tuple[int, Any]]:
        group = self._source.metadata.row_group(number)
        if not self._read:
            for start in range(0, group.num_rows, _MOST_BATCH_ROWS):
                yield min(group.num_rows - start, _MOST_BATCH_ROWS), None
            return
        size = _BATCH_BYTES * group.num_rows // (group.total_byte_size + 1)
        size = max(min(size, _MOST_BATCH_ROWS), 1)
        for batch in self._source.iter_batches(size, [number], self._read):
            yield len(batch), batch

    def _file_of(self, keys: pa.Array, codec: str) -> pa.BufferReader:
        table, out = (
            pa.Table.from_arrays([keys], schema=pa.schema([self._key])),
            pa.BufferOutputStream(),
        )
        pq.write_table(table, out, use_dictionary=False, compression=codec, store_schema=False)
        return pa.BufferReader(out.getvalue())

    def _copied(self, chunk: Struct) -> streams.Pieces:
        if chunk.get(footer.OTHER_FILE):
            raise InvalidValueError("the input only describes other files: stamp their folder")
        details = chunk[footer.DETAILS]
        pages = [each for each in _PAGES if details.get(each)]
        start, size = min(details[each] for each in pages), details[footer.SIZE]
        if start + size > self._file.size():
            raise InvalidValueError("the Parquet file is cut short")
        for at in range(start, start + size, streams.CHUNK):
            yield self._file.read_at(min(streams.CHUNK, start + size - at), at)
        for each in pages:
            details[each] += self._position - start
        # These indexes lie elsewhere in the file, and readers do without.
        details.drop(*footer.BLOOM_FILTER)
        chunk.drop(*footer.PAGE_INDEXES)
        chunk.change(footer.CHUNK_START, self._position)
        self._position += size
        self._count(size)


def _joined(chunks: list[Struct], start: int, are_numbers: bool) -> Struct:
    """One chunk, for the pages of several that follow each other from `start`."""

    def order(raw: bytes) -> Any:
        return int.from_bytes(raw, "little", signed=True) if are_numbers else raw

    whole, *_ = details = [chunk[footer.DETAILS] for chunk in chunks]
    for total in (footer.VALUES, footer.BYTES, footer.SIZE):
        whole[total] = sum(each[total] for each in details)
    for choose, numbers in ((max, footer.HIGHEST), (min, footer.LOWEST)):
        for number in set(numbers) & set(whole[footer.STATISTICS]):
            values = (each[footer.STATISTICS][number] for each in details)
            whole[footer.STATISTICS][number] = choose(values, key=order)
    whole[footer.DATA_PAGE] = start
    whole.drop(*footer.PAGE_COUNTS)
    chunks[0].change(footer.CHUNK_START, start)
    chunks[0].drop(*footer.PAGE_INDEXES)
    return chunks[0]


def _opened(file: pa.OSFile, int96_unit: str) -> pq.ParquetFile:
    return pq.ParquetFile(
        file,
        buffer_size=2**16,
        pre_buffer=False,
        coerce_int96_timestamp_unit=int96_unit,
        arrow_extensions_enabled=True,
    )


def _has_far_times(file: pa.OSFile, schema: pq.ParquetSchema, names: list[str]) -> bool:
    """Spark's old timestamps reach years that would wrap round if read as nanoseconds."""
    paths = [each.path for each in schema if each.physical_type == "INT96"]
    paths = [path for path in paths if path in names]
    return bool(paths) and any(
        (pc.max(pc.abs(column.view(pa.int64()))).as_py() or 0) >= 2**63 // 1000
        for rows in _opened(file, "us").iter_batches(columns=paths)
        for column in rows.columns
    )
