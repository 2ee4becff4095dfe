"""An output that appears whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import BinaryIO

from rowkey.errors import InvalidValueError

PIPE = "-"
_SECONDS_BETWEEN_SYNCS = 0.02


@contextmanager
def whole_file(target: str | Path, force: bool) -> Iterator[BinaryIO]:
    if target == PIPE:
        yield sys.stdout.buffer
        return
    path = Path(target).resolve()
    if path.exists() and not path.is_file():
        raise InvalidValueError(
            f"{path} is not a regular file: pass a file's name, or - for a pipe"
        )
    _check_free(path, force)
    partial = _beside(path, "partial")
    try:
        with open(partial, "xb") as writer:
            if path.exists():
                shutil.copymode(path, partial)
            with _syncing(writer):
                yield writer
            writer.flush()
            os.fsync(writer.fileno())
        _check_free(path, force)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def _syncing(writer: BinaryIO) -> Iterator[None]:
    """Keep the disk at work meanwhile. Left to itself, it would start only at the end."""
    done = Event()

    def sync() -> None:
        while not done.wait(_SECONDS_BETWEEN_SYNCS):
            os.fsync(writer.fileno())

    with ThreadPoolExecutor(1) as pool:
        synced = pool.submit(sync)
        try:
            yield
        finally:
            done.set()
    synced.result()  # A failed write is reported to one sync only.


@contextmanager
def whole_folder(path: Path, force: bool) -> Iterator[Path]:
    _check_free(path, force)
    partial, old = _beside(path, "partial"), _beside(path, "replaced")
    try:
        partial.mkdir()
        if path.exists():
            shutil.copymode(path, partial)
        yield partial
        _check_free(path, force)
        if path.exists():
            path.rename(old)
        partial.rename(path)
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
        for each in (partial, old):
            shutil.rmtree(each, ignore_errors=True)


def _beside(path: Path, ending: str) -> Path:
    return path.with_name(f".{path.name[:200]}.{os.urandom(4).hex()}.{ending}")


def _check_free(path: Path, force: bool) -> None:
    if not path.parent.is_dir():
        raise InvalidValueError(f"there is no folder {path.parent}")
    if path.exists() and not force:
        raise InvalidValueError(f"{path} exists: pass --force to replace it")
