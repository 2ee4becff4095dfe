"""Sources that depend on the database, and finding the one for a column on a connection."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from rowkey._allocation.allocator import Allocator
from rowkey._allocation.asynchronous import AsyncAllocator, AsyncSequence
from rowkey._allocation.sequence import Sequence
from rowkey._allocation.supply import checked_bits
from rowkey._ids.snowflake.generator import Snowflake
from rowkey._keys.sources import AllocatedKeys, KeySource, SnowflakeKeys
from rowkey._keys.types import INTEGER
from rowkey._orm.column import Column
from rowkey._runtime import checks
from rowkey._runtime.fork import PerProcess
from rowkey._stores.memory import MemoryStore

Counters: TypeAlias = Allocator | AsyncAllocator | Sequence | AsyncSequence | Snowflake
"""What a model may pass as `allocator`."""

_shared_memories: PerProcess[dict[str, Allocator]] = PerProcess(dict)


class Counted(KeySource[int]):
    """What a model says of a column whose keys come from a store."""

    def __init__(self, given: Counters | None, own: type[Sequence | Snowflake]) -> None:
        super().__init__(INTEGER)
        self.given = given.sync if isinstance(given, AsyncAllocator | AsyncSequence) else given
        if not (self.given is None or isinstance(self.given, Allocator | own)):
            raise checks.wrong_type("allocator", f"an Allocator or a {own.__name__}", given)

    def bind(self, column: Column, bindings: Bindings) -> KeySource[int]:
        raise NotImplementedError

    def _identity(self) -> tuple[object, ...]:
        return type(self), self.given

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Counted) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())


class Allocated(Counted):
    """1, 2, 3, ..., above the rows that are there."""

    def __init__(self, given: Counters | None, bits: int) -> None:
        super().__init__(given, Sequence)
        self.bits = checked_bits(bits)

    def bind(self, column: Column, bindings: Bindings) -> AllocatedKeys:
        found, name = self.given or bindings.home(column), column.counter_name
        if isinstance(found, Allocator):
            found = found._named(name) if self.bits == 64 else found.sequence(name, bits=32)
        assert isinstance(found, Sequence)
        keys = AllocatedKeys(found, column.wait)
        keys.skip_past(column.catalog.highest_key() or 0)
        return keys

    def _identity(self) -> tuple[object, ...]:
        return *super()._identity(), self.bits


class Leased(Counted):
    """Snowflakes."""

    def __init__(self, given: Counters | None) -> None:
        super().__init__(given, Snowflake)

    def bind(self, column: Column, bindings: Bindings) -> SnowflakeKeys:
        found = self.given or bindings.home(column)
        flakes = bindings.snowflake(found) if isinstance(found, Allocator) else found
        assert isinstance(flakes, Snowflake)
        return SnowflakeKeys(flakes, column.wait)


class Bindings:
    """One database's sources, in one process. Two databases never share one of these."""

    def __init__(self) -> None:
        self._sources: dict[tuple[str, Counted], KeySource[int]] = {}
        self._snowflakes: dict[Allocator, Snowflake] = {}
        self._home: dict[None, Allocator] = {}

    def source(self, name: str, counted: Counted, column: Callable[[], Column]) -> KeySource[int]:
        """`name` is the column's counter's. The column is described only at its first use."""
        return self._sources.get((name, counted)) or self._sources.setdefault(
            (name, counted), counted.bind(column(), self)
        )

    def advance(self, column: Column, counted: Allocated) -> int:
        """Move the column's counter past its table's rows. Returns the highest of them."""
        top = column.catalog.highest_key() or 0
        keys = self.source(column.counter_name, counted, partial(_same, column))
        assert isinstance(keys, AllocatedKeys)
        keys.advance(top)
        return top

    def home(self, column: Column) -> Allocator:
        """For the counters that this database keeps itself."""
        return self._home.get(None) or self._home.setdefault(None, _open_home(column))

    def snowflake(self, keys: Allocator) -> Snowflake:
        """All tables share it, and so one worker number."""
        return self._snowflakes.get(keys) or self._snowflakes.setdefault(keys, Snowflake(keys))


def _same(column: Column) -> Column:
    return column


def _open_home(column: Column) -> Allocator:
    catalog, location = column.catalog, column.location
    if not catalog.database.embedded:
        return Allocator(column.server_store())
    if (file := catalog.counter_file(location)) is not None:
        return Allocator(file)
    private = Allocator(MemoryStore())
    is_shared = catalog.is_shared_memory(location)
    return _shared_memories.get().setdefault(location, private) if is_shared else private
