"""Bytes on their way in and out: progress, compression and encodings."""

from __future__ import annotations

import codecs
import gzip
import io
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

import pyarrow as pa

from rowkey._files import formats
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    from typing_extensions import Buffer

Pieces: TypeAlias = "Iterator[Buffer]"

CHUNK = 2**20
LONGEST_RECORD = 32 * 2**20


class Peeked(io.RawIOBase):
    """A stream whose `start` was read ahead. `count` is told of the bytes that are read."""

    def __init__(self, reader: Any, count: Callable[[int], object] = int) -> None:
        self._reader, self._count = reader, count
        self.start = self._unread = bytes(reader.read(formats.SAMPLE))

    def read(self, size: int = -1) -> bytes:
        taken, self._unread = self._unread[:size], self._unread[size:]
        data: bytes = taken + self._reader.read(size - len(taken))
        self._count(len(data))
        return data

    def readable(self) -> bool:
        return True

    def chunks(self) -> Iterator[bytes]:
        # The first one is long enough to show the header, however small the others are.
        yield self.read(max(CHUNK, formats.SAMPLE))
        while chunk := self.read(CHUNK):
            yield chunk


def decompressed(stream: Peeked, compression: str) -> Peeked:
    return Peeked(pa.CompressedInputStream(pa.PythonFile(stream, mode="r"), compression))


def compressing(writer: BinaryIO, compression: str | None) -> AbstractContextManager[Any]:
    if compression == formats.GZIP:  # Arrow has only the slowest level.
        return gzip.GzipFile("", "wb", 6, writer, mtime=0)
    if compression == formats.ZSTD:
        return pa.CompressedOutputStream(pa.PythonFile(_KeptOpen(writer), mode="w"), compression)  # type: ignore[no-any-return]
    return nullcontext(writer)


class _KeptOpen(io.RawIOBase):
    """Arrow would close the file, which still has to be synced."""

    def __init__(self, writer: BinaryIO) -> None:
        self._writer = writer

    def write(self, data: Buffer) -> int:
        return self._writer.write(data)

    def writable(self) -> bool:
        return True


def recoded(pieces: Iterable[Buffer], old: str, new: str) -> Iterator[bytes]:
    try:
        yield from codecs.iterencode(codecs.iterdecode(map(bytes, pieces), old), new)
    except (UnicodeError, LookupError) as error:
        raise InvalidValueError(f"cannot use that --encoding: {error}") from None


def write_behind(writer: BinaryIO, pieces: Pieces) -> None:
    """Each piece is compressed and written while the next is made."""
    with ThreadPoolExecutor(1) as pool:
        written = pool.submit(int)
        for piece in pieces:
            written.result()
            written = pool.submit(writer.write, piece)
        written.result()
