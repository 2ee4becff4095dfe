"""Columns on their way out: one buffer, which batches fill side by side on all the cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import pyarrow as pa

from rowkey.ids import batches
from rowkey.ids.batches import ROWS, Batch
from rowkey.ids.kinds import Kind
from rowkey.runtime import entropy

_ROWS_WORTH_A_THREAD = 2 * ROWS


def stored_type(kind: Kind) -> Any:
    return pa.int64() if kind.width == 8 else pa.binary(16)


def batches_over(
    columns: list[Any], fill: Callable[[int, list[Any], Any], None]
) -> Iterator[Batch]:
    """`fill` takes the first row's number, an unchunked slice of each column, and the buffer."""
    edges = {*range(0, len(columns[0]), ROWS)}
    for column in columns:
        edges.update(accumulate(map(len, column.chunks)))
    slicers = [_slicer(column) for column in columns]
    for start, end in pairwise(sorted(edges)):
        yield Batch(end - start, partial(fill, start, [cut(end - start) for cut in slicers]))


def _slicer(column: Any) -> Callable[[int], Any]:
    """Cuts the next rows. A chunked array's own `slice` searches from its first chunk."""
    chunks, rest = (chunk for chunk in column.chunks if len(chunk)), None

    def cut(rows: int) -> Any:
        nonlocal rest
        chunk = rest if rest is not None and len(rest) else next(chunks)
        rest = chunk.slice(rows)
        return chunk.slice(0, rows)

    return cut


def fixed(count: int, arrow_type: Any, work: Iterable[Batch], nulls_of: Any = None) -> Any:
    width = arrow_type.byte_width
    values = pa.allocate_buffer(count * width)
    _run(count, work, lambda first, rows, fill: fill(_part(values, first * width, rows * width)))
    return pa.Array.from_buffers(arrow_type, count, [_validity(nulls_of), values])


def keys(count: int, kind: Kind, work: Iterable[Batch], text: bool, nulls_of: Any = None) -> Any:
    """Batches of packed ids as a column: of the stored form, or of text."""
    text_format = kind.format
    if not text or text_format is None:
        stored = fixed(count, stored_type(kind), work, nulls_of)
        return stored.cast(pa.large_string()) if text else stored
    length = len(kind.head) + text_format.length
    offsets, letters = pa.allocate_buffer(8 * (count + 1)), pa.allocate_buffer(count * length)
    batches.fill_integers(0, 0, 1, offsets)

    def write(first: int, rows: int, fill: Callable[[Any], None]) -> None:
        fill(packed := pa.allocate_buffer(rows * kind.width))
        text_format.write_rows(
            packed, rows, _part(letters, first * length, rows * length), kind.head, b""
        )
        ends = _part(offsets, 8 * (first + 1), 8 * rows)
        batches.fill_integers((first + 1) * length, length, rows, ends)

    _run(count, work, write)
    return pa.Array.from_buffers(pa.large_string(), count, [_validity(nulls_of), offsets, letters])


def _part(buffer: Any, start: int, size: int) -> memoryview:
    """A buffer's own slices are read-only."""
    return memoryview(buffer)[start : start + size]


def _validity(column: Any) -> Any:
    if column is None or not column.null_count:
        return None
    return pa.concat_arrays(column.is_valid().chunks).buffers()[1]


def _run(
    count: int, work: Iterable[Batch], write: Callable[[int, int, Callable[[Any], None]], None]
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
