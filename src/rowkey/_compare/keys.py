"""The keys to load, on a simulated clock.

On the real clock a short run would put every COMB in one block, where it looks like UUIDv4.
"""

import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta

from rowkey._allocation.allocator import Allocator
from rowkey._ids.snowflake.generator import Snowflake
from rowkey._keys.kinds import KINDS, Kind, kind_of
from rowkey._keys.sources import KeySource
from rowkey._keys.types import PLAIN_UUID
from rowkey._stores.memory import MemoryStore
from rowkey.testing import frozen

ROWS_A_SECOND = 200
ROWS_A_COMMIT = 10_000
_AS_TEXT = {
    f"{kind.name}-text": kind
    for kind in (KINDS["unified"], KINDS["uuid7"], KINDS["ulid"], kind_of("typeid", "order"))
}
NAMES = ("identity", "allocated", *KINDS, *_AS_TEXT, "uuid4")


_OF_OTHERS: dict[str, Callable[[Allocator], Kind | None]] = {
    "identity": lambda keys: None,
    "allocated": lambda keys: kind_of(keys.sequence("scratch")),
    "uuid4": lambda keys: Kind("uuid4", _RandomUuids(PLAIN_UUID), is_scattered=True),
}


class _RandomUuids(KeySource[uuid.UUID]):
    needs_store = False

    def many(self, count: int) -> list[uuid.UUID]:
        return [uuid.uuid4() for _ in range(count)]


def kind_named(name: str) -> Kind | None:
    """`None` for the server's own identity column."""
    scratch = Allocator(MemoryStore())
    kind = KINDS.get(name) or _AS_TEXT.get(name) or _OF_OTHERS[name](scratch)
    return kind_of(Snowflake(scratch)) if kind and kind.source.needs_store else kind


def text_length(name: str) -> int | None:
    """`None` for the kinds that are stored as a number or a UUID."""
    return _AS_TEXT[name].type.text_length if name in _AS_TEXT else None


def commits(name: str, rows: int) -> Iterator[list[tuple[object, ...]]]:
    """Rows of a stored key and a number, or of the number alone."""
    kind = kind_named(name)
    store = str if not kind or name in _AS_TEXT else kind.type.to_stored
    with frozen(datetime.now(UTC)) as clock:
        for first in range(0, rows, ROWS_A_COMMIT):
            batch: list[tuple[object, ...]] = []
            for number in range(first, min(first + ROWS_A_COMMIT, rows)):
                clock.step(timedelta(seconds=1 / ROWS_A_SECOND))
                key = map(store, kind.source.many(1)) if kind else ()
                batch.append((*key, number))
            yield batch
