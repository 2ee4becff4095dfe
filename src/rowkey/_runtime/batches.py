"""Bulk generation, as a series of jobs that each fill some packed rows.

The series is drawn in order, which is what keeps ids rising. The jobs can then run on any thread.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from rowkey._runtime import native, ticker

if TYPE_CHECKING:
    from typing_extensions import Buffer

ROWS = ticker.LONGEST_RUN


class Batch(NamedTuple):
    rows: int
    fill: Callable[[Buffer], None]


def of_random(count: int, fill: Callable[[int, Buffer], None]) -> Iterator[Batch]:
    """`fill` takes the number of rows and the buffer."""
    for start in range(0, count, ROWS):
        rows = min(ROWS, count - start)
        yield Batch(rows, partial(fill, rows))


def of_ticks(count: int, fill: Callable[[int, int, int, Buffer], None]) -> Iterator[Batch]:
    """`fill` takes the millisecond, the first counter, the number of rows and the buffer."""
    for ms, counters in ticker.shared.runs(count):
        yield Batch(len(counters), partial(fill, ms, counters.start, len(counters)))


def of_integers(keys: range) -> Iterator[Batch]:
    for start in range(0, len(keys), ROWS):
        part = keys[start : start + ROWS]
        yield Batch(len(part), partial(fill_integers, part.start, 1, len(part)))


def fill_integers(first: int, step: int, count: int, out: Buffer) -> None:
    target = native.memory(out)
    gil = native.release_gil()
    for row in range(count):
        native.store64(target, 8 * row, first + step * row)
    native.regain_gil(gil)
