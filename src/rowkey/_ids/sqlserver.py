"""UUIDs that rise in SQL Server's `uniqueidentifier` order, in the layout of RT.Comb's `Sql`.

    | random | version 4 | counter low | counter middle | variant | counter high | unix ms |
    |   48   |     4     |      4      |       8        |    2    |      14      |   48    |

SQL Server compares bytes 10 to 15 first, then 8 and 9, then 7 down to 0.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING
from uuid import UUID

from rowkey._runtime import batches, entropy, native, ticker

if TYPE_CHECKING:
    from typing_extensions import Buffer

_ticker = ticker.shared


def _words(ms: int, counter: int, random: int) -> tuple[int, int]:
    high = (random << 16 | 0x4000 | (counter & 0xF) << 8 | counter >> 4 & 0xFF) & native.MASK64
    return high, (0x8000 | counter >> 12) << 48 | ms


def sqlserver_comb() -> UUID:
    """A UUID that SQL Server sorts after every earlier one from this process."""
    ms, counter = _ticker.next(0)
    high, low = _words(ms, counter, entropy.word())
    return native.new_uuid(high, low)


def sqlserver_batches(count: int) -> Iterator[batches.Batch]:
    return batches.of_ticks(count, _fill)


def _fill(ms: int, first: int, count: int, out: Buffer) -> None:
    random = entropy.fresh(6 * count + 2)
    source, target = native.memory(random), native.memory(out)
    gil = native.release_gil()
    for row in range(count):
        high, low = _words(ms, first + row, native.load64(source, 6 * row))
        native.store64_big(target, 16 * row, high)
        native.store64_big(target, 16 * row + 8, low)
    native.regain_gil(gil)


sqlserver_comb.__module__ = "rowkey"  # Migrations record the path, and outlive the inner layout.
