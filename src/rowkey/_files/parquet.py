"""Stamp a Parquet file, a batch of rows at a time."""

from __future__ import annotations

import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, NoReturn

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from tqdm import tqdm

from rowkey._files.job import Job

_BATCH_BYTES = 16 * 2**20
_ROW_GROUP_BYTES = 48 * 2**20
_MOST_BATCH_ROWS = 65_536
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}


def stamp(start: bytes, reader: BinaryIO, writer: BinaryIO, job: Job, bar: tqdm[NoReturn]) -> None:
    with ExitStack() as stack:
        path: str | Path = reader.name
        if reader is sys.stdin.buffer or not reader.seekable():  # The index is at the file's end.
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "input")
            with open(path, "wb") as spool:
                spool.write(start)
                shutil.copyfileobj(reader, spool)
        # Arrow's own file: a thread of its that frees Python's buffers can abort the exit.
        _copy(stack.enter_context(pa.OSFile(str(path))), writer, job, bar)


def _copy(reader: pa.OSFile, writer: BinaryIO, job: Job, bar: tqdm[NoReturn]) -> None:
    source = pq.ParquetFile(
        reader,
        buffer_size=2**16,
        pre_buffer=False,
        coerce_int96_timestamp_unit=_int96_unit(reader),
    )
    names, metadata = source.schema_arrow.names, source.metadata
    positions, replaced = job.field_positions(names), job.replaced_position(names)

    def stamped(rows: pa.RecordBatch) -> pa.RecordBatch:
        keys = job.keys(len(rows), [rows.column(position) for position in positions], job.text)
        return (rows.remove_column(replaced) if replaced >= 0 else rows).add_column(
            0, job.name, keys
        )

    schema = stamped(source.schema_arrow.empty_table()).schema
    if replaced >= 0:  # pandas would take the new column for what its notes say of the old.
        schema = schema.with_metadata(_without_pandas_notes(schema.metadata))
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    codec = groups[0].column(0).compression if groups else "SNAPPY"
    widest = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
    batch_rows = max(min(_BATCH_BYTES // (widest + 1), _MOST_BATCH_ROWS), 1)
    bar.unit = " rows"
    bar.reset(metadata.num_rows)
    with pq.ParquetWriter(writer, schema, compression=_CODECS.get(codec, codec)) as out:
        pending: list[pa.RecordBatch] = []
        for rows in source.iter_batches(batch_rows):
            pending.append(stamped(rows))
            bar.update(len(rows))
            if sum(batch.nbytes for batch in pending) >= _ROW_GROUP_BYTES:
                out.write_table(pa.Table.from_batches(pending))
                pending.clear()
        if pending:
            out.write_table(pa.Table.from_batches(pending))


def _without_pandas_notes(metadata: dict[bytes, bytes] | None) -> dict[bytes, bytes]:
    return {key: value for key, value in (metadata or {}).items() if key != b"pandas"}


def _int96_unit(reader: pa.OSFile) -> str:
    """Spark's old timestamps reach years that would wrap round if read as nanoseconds."""
    source = pq.ParquetFile(reader, coerce_int96_timestamp_unit="us")
    paths = [column.path for column in source.schema if column.physical_type == "INT96"]
    if not paths:
        return "ns"
    if not set(paths) <= set(source.schema_arrow.names):
        return "us"  # Nested ones, which only Spark writes, and in microseconds.
    for rows in source.iter_batches(columns=paths):
        for column in rows.columns:
            if (pc.max(pc.abs(column.view(pa.int64()))).as_py() or 0) >= 2**63 // 1000:
                return "us"
    return "ns"
