"""Columns on their way out: one buffer, which batches fill side by side on all the cores."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from rowkey._keys.types import KeyType
from rowkey._runtime import batches, entropy
from rowkey._runtime.batches import ROWS, Batch
from rowkey.columns import _kernels as kernels

if TYPE_CHECKING:
    from typing_extensions import Buffer

_ROWS_WORTH_A_THREAD = 2 * ROWS
_INT64, _16_BYTES, _TEXT = pa.int64(), pa.binary(16), pa.large_string()


def stored_type(key_type: KeyType[Any]) -> pa.DataType:
    return _INT64 if key_type.width == 8 else _16_BYTES


def wants_text(key_type: KeyType[Any], text: bool | None) -> bool:
    """In a frame or a file, few readers make anything of 16 bytes."""
    return key_type.width == 16 if text is None else text


def batches_over(
    columns: list[pa.ChunkedArray], fill: Callable[[int, list[pa.Array], Buffer], None]
) -> Iterable[Batch]:
    """`fill` takes the first row's number, an unchunked slice of each column, and the buffer."""
    count = len(columns[0])
    whole = [column.chunk(0) for column in columns if column.num_chunks == 1]
    if 0 < count < 2 * _ROWS_WORTH_A_THREAD and len(whole) == len(columns):
        return [Batch(count, partial(fill, 0, whole))]
    return _sliced(columns, fill)


def _sliced(
    columns: list[pa.ChunkedArray], fill: Callable[[int, list[pa.Array], Buffer], None]
) -> Iterator[Batch]:
    edges = {*range(0, len(columns[0]), ROWS)}
    for column in columns:
        edges.update(accumulate(map(len, column.chunks)))
    slicers = [_slicer(column) for column in columns]
    for start, end in pairwise(sorted(edges)):
        yield Batch(end - start, partial(fill, start, [cut(end - start) for cut in slicers]))


def _slicer(column: pa.ChunkedArray) -> Callable[[int], pa.Array]:
    """Cuts the next rows. A chunked array's own `slice` searches from its first chunk."""
    chunks, rest = (chunk for chunk in column.chunks if len(chunk)), None

    def cut(rows: int) -> pa.Array:
        nonlocal rest
        chunk = rest if rest is not None and len(rest) else next(chunks)
        rest = chunk.slice(rows)
        return chunk.slice(0, rows)

    return cut


def fixed(
    count: int,
    arrow_type: pa.DataType,
    work: Iterable[Batch],
    nulls_of: pa.ChunkedArray | None = None,
    in_order: bool = False,
) -> pa.Array:
    width = arrow_type.byte_width
    values = pa.allocate_buffer(count * width)

    def write(first: int, rows: int, fill: Callable[[Buffer], None]) -> None:
        fill(values if rows == count else _part(values, first * width, rows * width))

    _run(0 if in_order else count, work, write)
    return pa.Array.from_buffers(arrow_type, count, [_validity(nulls_of), values])


def keys(
    count: int,
    key_type: KeyType[Any],
    work: Iterable[Batch],
    text: bool,
    nulls_of: pa.ChunkedArray | None = None,
    kept: int | None = None,
) -> pa.Array:
    """Batches of packed ids as a column: of the stored form, or of text, or of its `kept` start."""
    text_format, head, width = key_type.format, key_type.head, key_type.width
    if not text or text_format is None:
        stored = fixed(count, stored_type(key_type), work, nulls_of)
        return stored.cast(_TEXT) if text else stored
    whole = key_type.text_length
    length = kept or whole
    offsets, letters = pa.allocate_buffer(8 * (count + 1)), pa.allocate_buffer(count * length)
    batches.fill_integers(0, 0, 1, offsets)

    def write(first: int, rows: int, fill: Callable[[Buffer], None]) -> None:
        fill(packed := pa.allocate_buffer(rows * width))
        own = _part(letters, first * length, rows * length)
        written = pa.allocate_buffer(rows * whole) if kept else own
        text_format.write_rows(packed, rows, written, head, b"")
        if kept:
            kernels.start_rows(written, rows, own, whole, kept)
        ends = _part(offsets, 8 * (first + 1), 8 * rows)
        batches.fill_integers((first + 1) * length, length, rows, ends)

    _run(count, work, write)
    return pa.Array.from_buffers(_TEXT, count, [_validity(nulls_of), offsets, letters])


def _part(buffer: pa.Buffer, start: int, size: int) -> memoryview:
    """A buffer's own slices are read-only."""
    return memoryview(buffer)[start : start + size]


def _validity(column: pa.ChunkedArray | None) -> pa.Buffer | None:
    if column is None or not column.null_count:
        return None
    return pa.concat_arrays(column.is_valid().chunks).buffers()[1]


def _run(
    count: int, work: Iterable[Batch], write: Callable[[int, int, Callable[[Buffer], None]], None]
) -> None:
    # A seeded stream repeats only if it is drawn in order.
    is_alone = count < 2 * _ROWS_WORTH_A_THREAD or entropy.is_substituted()
    first, jobs = 0, []
    for rows, fill in work:
        if is_alone:
            write(first, rows, fill)
        else:
            jobs.append((first, rows, fill))
        first += rows
    if jobs:
        _in_threads(jobs, min(pa.cpu_count(), count // _ROWS_WORTH_A_THREAD), write)


def _in_threads(jobs: list[tuple[Any, ...]], threads: int, write: Callable[..., None]) -> None:
    def run_share(share: int) -> None:
        for job in jobs[len(jobs) * share // threads : len(jobs) * (share + 1) // threads]:
            write(*job)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(run_share, range(threads)))  # In order, so the first bad row is reported.
