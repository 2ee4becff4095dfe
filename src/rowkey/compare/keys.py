"""The keys to load, on a simulated clock.

On the real clock a short run would put every COMB in one block, where it looks like UUIDv4.
"""

import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from rowkey.allocation.allocator import Allocator
from rowkey.ids.kinds import KINDS, Kind, kind_of
from rowkey.ids.snowflake import Snowflake
from rowkey.stores.memory import MemoryStore
from rowkey.testing import frozen

ROWS_A_SECOND = 200
ROWS_A_COMMIT = 10_000
NAMES = ("identity", "allocated", *KINDS, "uuid4")


def kind_named(name: str) -> Kind | None:
    """`None` for the server's own identity column."""
    scratch = Allocator(MemoryStore())
    special: dict[str, Callable[[], Kind | None]] = {
        "identity": lambda: None,
        "allocated": lambda: kind_of(scratch.sequence(name)),
        "snowflake": lambda: kind_of(Snowflake(scratch)),
        "uuid4": lambda: KINDS["comb"]._replace(name=name, new=uuid.uuid4),
    }
    return special[name]() if name in special else KINDS[name]


def commits(kind: Kind | None, rows: int) -> Iterator[list[tuple[Any, ...]]]:
    """Rows of a stored key and a number, or of the number alone."""
    with frozen(datetime.now(UTC)) as clock:
        for first in range(0, rows, ROWS_A_COMMIT):
            batch: list[tuple[Any, ...]] = []
            for number in range(first, min(first + ROWS_A_COMMIT, rows)):
                clock.step(timedelta(seconds=1 / ROWS_A_SECOND))
                batch.append((number,) if kind is None else (kind.to_stored(kind.new()), number))
            yield batch
