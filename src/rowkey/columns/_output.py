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

if TYPE_CHECKING:
    from typing_extensions import Buffer

_ROWS_WORTH_A_THREAD = 2 * ROWS


def stored_type(key_type: KeyType[Any]) -> pa.DataType:
    return pa.int64() if key_type.width == 8 else pa.binary(16)


def wants_text(key_type: KeyType[Any], text: bool | None) -> bool:
    """In a frame or a file, few readers make anything of 16 bytes."""
    return key_type.width == 16 if text is None else text


def batches_over(
    columns: list[pa.ChunkedArray], fill: Callable[[int, list[pa.Array], Buffer], None]
) -> Iterator[Batch]:
    """`fill` takes the first row's number, an unchunked slice of each column, and the buffer."""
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
        fill(_part(values, first * width, rows * width))

    _run(0 if in_order else count, work, write)
    return pa.Array.from_buffers(arrow_type, count, [_validity(nulls_of), values])


def keys(
    count: int,
    key_type: KeyType[Any],
    work: Iterable[Batch],
    text: bool,
    nulls_of: pa.ChunkedArray | None = None,
) -> pa.Array:
    """Batches of packed ids as a column: of the stored form, or of text."""
    text_format = key_type.format
    if not text or text_format is None:
        stored = fixed(count, stored_type(key_type), work, nulls_of)
        return stored.cast(pa.large_string()) if text else stored
    length = len(key_type.head) + text_format.length
    offsets, letters = pa.allocate_buffer(8 * (count + 1)), pa.allocate_buffer(count * length)
    batches.fill_integers(0, 0, 1, offsets)

    def write(first: int, rows: int, fill: Callable[[Buffer], None]) -> None:
        fill(packed := pa.allocate_buffer(rows * key_type.width))
        text_format.write_rows(
            packed, rows, _part(letters, first * length, rows * length), key_type.head, b""
        )
        ends = _part(offsets, 8 * (first + 1), 8 * rows)
        batches.fill_integers((first + 1) * length, length, rows, ends)

    _run(count, work, write)
    return pa.Array.from_buffers(pa.large_string(), count, [_validity(nulls_of), offsets, letters])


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
    first, jobs = 0, []
    for rows, fill in work:
        jobs.append((first, rows, fill))
        first += rows
    # A seeded stream repeats only if it is drawn in order.
    threads = 1 if entropy.is_substituted() else min(pa.cpu_count(), count // _ROWS_WORTH_A_THREAD)

    def run_share(share: int) -> None:
        for job in jobs[len(jobs) * share // threads : len(jobs) * (share + 1) // threads]:
            write(*job)

    if threads < 2:
        for job in jobs:
            write(*job)
        return
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(run_share, range(threads)))  # In order, so the first bad row is reported.
