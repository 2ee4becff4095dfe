"""What a model says of a column whose keys depend on the database that its row is going to."""

from typing import TypeAlias

from rowkey._allocation.allocator import Allocator
from rowkey._allocation.asynchronous import AsyncAllocator, AsyncSequence
from rowkey._allocation.sequence import Sequence
from rowkey._allocation.supply import Options, checked_bits
from rowkey._ids.snowflake.generator import Snowflake
from rowkey._keys.sources import KeySource
from rowkey._keys.types import INTEGER
from rowkey._runtime import checks

Counters: TypeAlias = Allocator | AsyncAllocator | Sequence | AsyncSequence | Snowflake
"""What a model may pass as `allocator`."""


class Counted(KeySource[int]):
    """A source that gives keys only once `Bindings` has bound it to a column on a connection."""

    def __init__(self, given: Counters | None, own: type[Sequence | Snowflake]) -> None:
        super().__init__(INTEGER)
        self.given = given.sync if isinstance(given, AsyncAllocator | AsyncSequence) else given
        if not (self.given is None or isinstance(self.given, Allocator | own)):
            raise checks.wrong_type("allocator", f"an Allocator or a {own.__name__}", given)

    def may_use_sequence(self, is_primary_key: bool) -> bool:
        """Whether the column's own sequence gives the keys, where it has one."""
        return False


class Allocated(Counted):
    """1, 2, 3, ..., above every key that the column has held."""

    def __init__(self, given: Counters | None = None, bits: int = 64) -> None:
        super().__init__(given, Sequence)
        self.bits = checked_bits(bits)

    def may_use_sequence(self, is_primary_key: bool) -> bool:
        return is_primary_key and not self.given

    @property
    def highest_key(self) -> int:
        own = self.given._options.bits if isinstance(self.given, Sequence) else 64
        return Options(bits=min(self.bits, own)).highest_key


class Stock(Allocated):
    """A column that is not ours. We draw from its sequence, and change nothing else."""


STOCK = Stock()


class Leased(Counted):
    """Snowflakes."""

    def __init__(self, given: Counters | None) -> None:
        super().__init__(given, Snowflake)
