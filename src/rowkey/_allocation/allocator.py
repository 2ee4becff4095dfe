"""Named sequences of integer keys over one store."""

from __future__ import annotations

from functools import partial
from typing import Any, Self, Unpack

from rowkey._allocation import sequence as sequences
from rowkey._allocation.counter import checked_name
from rowkey._allocation.holdings import Holdings
from rowkey._allocation.supply import Options, checked_bits
from rowkey._runtime import checks, native
from rowkey._runtime.fork import PerProcess
from rowkey._runtime.reentry import Guard
from rowkey._stores.location import Location, open_store
from rowkey._stores.sql import TableOptions
from rowkey.errors import ClosedError, InvalidValueError


class Allocator(native.Ordinary):
    """Hands out integer keys that never repeat among all the users of one store.

    `location` is the path of a SQLite file, a database URL or a `Store`. Nothing is opened before
    the first key is needed. The options are `table`, `schema`, `name_column`, `value_column` and
    `allow_non_durable`. As a context manager, it closes itself.

    Examples:
        >>> with Allocator(MemoryStore()) as keys:
        ...     keys.next("orders"), keys.reserve("imports", 500)
        (1, range(1, 501))
    """

    def __init__(self, location: Location, **options: Unpack[TableOptions]) -> None:
        self.store = open_store(location, **options)
        """Where its counters are."""
        self._by_name: dict[str, sequences.Sequence] = {}
        self._guard = Guard()
        self._per_process = PerProcess(partial(Holdings, self.store, self._guard))
        self._closed = False

    def next(self, name: str) -> int:
        """The next key of that name's sequence."""
        return self._find(name)._draw()

    def _named(self, name: str) -> sequences.Sequence:
        """That name's sequence, whatever its options are. Only compiled code can call `_find`."""
        return self._find(name)

    def _find(self, name: str) -> sequences.Sequence:
        found = self._by_name.get(name) if isinstance(name, str) else None
        return self._register(name, Options()) if found is None else found

    def sequence(
        self, name: str, *, block_size: int | None = None, start: int = 1, bits: int = 64
    ) -> sequences.Sequence:
        """The one sequence of that name. Asking again with other options raises.

        Without `block_size`, blocks grow and shrink with demand. No key is below `start`, and
        all fit a signed integer of `bits` bits.

        Examples:
            >>> next(Allocator(MemoryStore()).sequence("invoices", start=1000))
            1000
        """
        highest = Options(bits=checked_bits(bits)).highest_key
        if block_size is not None:
            block_size = checks.integer("block_size", block_size, 1, highest)
        options = Options(block_size, checks.integer("start", start, 1, highest), int(bits))
        found = self._register(name, options)
        if found._options != options:
            raise InvalidValueError(
                f"the sequence {name!r} is already open with {found._options}, not {options}"
            )
        return found

    def reserve(self, name: str, count: int) -> range:
        """`count` consecutive keys, in one round trip."""
        name = checked_name(name)
        if name in self._by_name:
            return self._by_name[name].reserve(count)
        count = checks.integer("the number of keys", count, 0, checks.INT64_MAX)
        counter = self._holdings().counter(name)
        reserve = partial(counter.reserve, count, 0, checks.INT64_MAX, exactly=True)
        return counter.turnstile.run(reserve) if count else range(0)

    def advance(self, name: str, past: int) -> None:
        """Make later blocks start above `past`, and drop the block that we hold.

        Blocks that other processes hold are out of reach.
        """
        name, past = checked_name(name), checks.integer("past", past, 0, checks.INT64_MAX)
        self._holdings().advance(name, past)

    def counters(self) -> dict[str, int]:
        """The highest key reserved so far, for each name in the store."""
        self._holdings()
        return dict(sorted(self._guard.run(self.store.counters).items()))

    def initialize(self) -> None:
        """Make the counter table now. First use does so too, where it may."""
        self._holdings()
        self._guard.run(self.store.initialize)

    def close(self) -> None:
        """Give unused keys back where nobody has reserved since, and refuse further calls."""
        if not self._closed:
            self._closed = True
            self._per_process.get().give_back()

    def _holdings(self) -> Holdings:
        if self._closed:
            raise ClosedError("the allocator is closed")
        return self._per_process.get()

    def _register(self, name: str, options: Options) -> sequences.Sequence:
        name = checked_name(name)
        self._holdings()
        return self._by_name.setdefault(name, sequences.Sequence(self, name, options))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[object, ...]:
        options = {name: each._options._asdict() for name, each in dict(self._by_name).items()}
        return Allocator, (self.store,), options

    def __setstate__(self, options: dict[str, dict[str, Any]]) -> None:
        for name in options:
            self.sequence(name, **options[name])

    def __repr__(self) -> str:
        return f"Allocator({self.store!r})"
