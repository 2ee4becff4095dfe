"""Bulk generation, as a series of jobs that each fill some packed rows.

The series is drawn in order, which is what keeps ids rising. The jobs can then run on any thread.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from rowkey.runtime import native, ticker

ROWS = ticker.LONGEST_RUN


class Batch(NamedTuple):
    rows: int
    fill: Callable[[Any], None]


def of_random(count: int, fill: Callable[[int, Any], None]) -> Iterator[Batch]:
    """`fill` takes the number of rows and the buffer."""
    for start in range(0, count, ROWS):
        rows = min(ROWS, count - start)
        yield Batch(rows, partial(fill, rows))


def of_ticks(count: int, fill: Callable[[int, int, int, Any], None]) -> Iterator[Batch]:
    """`fill` takes the millisecond, the first counter, the number of rows and the buffer."""
    for ms, counters in ticker.shared.runs(count):
        yield Batch(len(counters), partial(fill, ms, counters.start, len(counters)))


def of_integers(keys: range) -> Iterator[Batch]:
    for start in range(0, len(keys), ROWS):
        part = keys[start : start + ROWS]
        yield Batch(len(part), partial(fill_integers, part.start, 1, len(part)))


def fill_integers(first: int, step: int, count: int, out: Any) -> None:
    target = native.memory(out)
    gil = native.release_gil()
    for row in range(count):
        native.store64(target, 8 * row, first + step * row)
    native.regain_gil(gil)
