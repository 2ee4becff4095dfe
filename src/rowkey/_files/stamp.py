"""From one file to another, which appears whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from rowkey._runtime.extras import needs_extra
from rowkey.errors import InvalidValueError

with needs_extra("columns"):
    import pyarrow as pa

    from rowkey._files import delimited, parquet
    from rowkey._files.job import Job

from tqdm import tqdm

__all__ = ["Job", "stamp"]

PIPE = "-"
_PARQUET_MAGIC = b"PAR1"


def stamp(source: str, target: str, job: Job) -> None:
    with nullcontext(sys.stdin.buffer) if source == PIPE else open(source, "rb") as reader:
        start = reader.read(len(_PARQUET_MAGIC))
        is_parquet = start == _PARQUET_MAGIC
        if Path(target).suffix.lower() in ((".csv", ".tsv") if is_parquet else (".parquet",)):
            found = "Parquet" if is_parquet else "CSV"
            raise InvalidValueError(f"the input is {found}, and stamp does not convert formats")
        size = os.fstat(reader.fileno()).st_size or None
        bar = tqdm(total=size, unit="B", unit_scale=True, disable=None, leave=False)
        with _whole(target, job.force) as writer, bar:
            try:
                (parquet if is_parquet else delimited).stamp(start, reader, writer, job, bar)
            except pa.ArrowException as error:
                raise InvalidValueError(f"cannot read {source}: {error}") from None


@contextmanager
def _whole(target: str, force: bool) -> Iterator[BinaryIO]:
    if target == PIPE:
        yield sys.stdout.buffer
        return
    path = Path(target).resolve()
    _check_free(path, force)
    partial = path.with_name(f".{path.name[:200]}.{os.urandom(4).hex()}.partial")
    try:
        with open(partial, "xb") as writer:
            if path.exists():
                shutil.copymode(path, partial)
            yield writer
            writer.flush()
            os.fsync(writer.fileno())
        _check_free(path, force)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _check_free(path: Path, force: bool) -> None:
    if not path.parent.is_dir():
        raise InvalidValueError(f"there is no folder {path.parent}")
    if path.exists() and not path.is_file():
        raise InvalidValueError(
            f"{path} is not a regular file: pass a file's name, or - for a pipe"
        )
    if path.exists() and not force:
        raise InvalidValueError(f"{path} exists: pass --force to replace it")
