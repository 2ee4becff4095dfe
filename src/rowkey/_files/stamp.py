"""From one file to another, in the same format."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NoReturn

from rowkey._runtime.extras import needs_extra
from rowkey.errors import InvalidValueError

with needs_extra("columns"):
    import pyarrow as pa

    from rowkey._files import delimited, folders, formats, jsonlines, parquet, streams, targets
    from rowkey._files.job import Job, declared_parts

from tqdm import tqdm

__all__ = ["Job", "declared_parts", "stamp"]


def stamp(source: str, target: str, job: Job) -> None:
    try:
        with tqdm(unit="B", unit_scale=True, disable=None, leave=False) as bar:
            if source != targets.PIPE and os.path.isdir(source):
                _refuse_csv_options(job, formats.PARQUET)
                return folders.stamp(Path(source), target, job, bar)
            opened = nullcontext(sys.stdin.buffer) if source == targets.PIPE else open(source, "rb")  # noqa: SIM115
            with opened as reader:
                _stamp_file(reader, source, target, job, bar)
    except (pa.ArrowException, OSError) as error:
        if isinstance(error, OSError) and error.errno:  # Arrow's own have none.
            raise
        raise InvalidValueError(f"cannot read {source}: {error}") from None


def _stamp_file(reader: BinaryIO, source: str, target: str, job: Job, bar: tqdm[NoReturn]) -> None:
    bar.reset(os.fstat(reader.fileno()).st_size or None)
    raw = stream = streams.Peeked(reader, bar.update)
    if (found := formats.binary_format(stream.start)) in (formats.GZIP, formats.ZSTD):
        stream = streams.decompressed(stream, found)
        found = formats.binary_format(stream.start)
    if found is None:
        return _stamp_text(stream.chunks(), source, target, job)
    formats.check(found, target)
    _refuse_csv_options(job, found)
    is_file = stream is raw and source != targets.PIPE and reader.seekable()
    spool = nullcontext(Path(source)) if is_file else _spooled(stream)
    with targets.whole_file(target, job.force) as writer, spool as path:
        bar.reset(path.stat().st_size)
        parquet.stamp(path, writer, job, {}, bar.update)


def _stamp_text(chunks: Iterator[bytes], source: str, target: str, job: Job) -> None:
    if job.encoding:
        chunks = streams.recoded(chunks, job.encoding, "utf-8")
    first = next(chunks, b"")
    formats.check(found := formats.text_format(first, source), target)
    _refuse_csv_options(job, found)
    pieces = (delimited if found == formats.CSV else jsonlines).stamped(chain([first], chunks), job)
    if job.encoding:
        pieces = streams.recoded(pieces, "utf-8", job.encoding)
    _, compression = formats.named_by(target)
    with (
        targets.whole_file(target, job.force) as file,
        streams.compressing(file, compression) as out,
    ):
        streams.write_behind(out, pieces)


def _refuse_csv_options(job: Job, found: str) -> None:
    has_any = job.separator or job.skip or not job.has_header or job.has_quotes is not None
    if has_any and found != formats.CSV:
        raise InvalidValueError(
            f"the input is {found}: --separator, --skip, --no-header and --quotes are for a CSV"
        )


@contextmanager
def _spooled(stream: streams.Peeked) -> Iterator[Path]:
    """A Parquet file is read from its end."""
    with tempfile.TemporaryDirectory() as folder:
        with open(path := Path(folder, "input"), "wb") as spool:
            spool.writelines(stream.chunks())
        yield path
