"""Named sequences of integer keys over one store."""

from __future__ import annotations

from functools import partial
from typing import Any, Self, Unpack

from rowkey.allocation import sequence as sequences
from rowkey.allocation.counter import checked_name
from rowkey.allocation.holdings import Holdings
from rowkey.allocation.supply import Options
from rowkey.errors import ClosedError, InvalidValueError
from rowkey.runtime import checks, native
from rowkey.runtime.fork import PerProcess
from rowkey.runtime.reentry import Guard
from rowkey.stores.location import Location, open_store
from rowkey.stores.sql import TableOptions


class Allocator(native.Ordinary):
    """Integer keys that never repeat among all the users of one store.

    `location` is the path of a SQLite file, a database URL or a `Store`. Nothing is opened before
    the first key is needed.
    """

    def __init__(self, location: Location, **options: Unpack[TableOptions]) -> None:
        self.store = open_store(location, **options)
        self._by_name: dict[str, sequences.Sequence] = {}
        self.guard = Guard()
        self._holdings = PerProcess(partial(Holdings, self.store, self.guard))
        self._closed = False

    def next(self, name: str) -> int:
        """The next key of that name's sequence."""
        return self._find(name)._draw()

    def named(self, name: str) -> sequences.Sequence:
        """That name's sequence, whatever its options are."""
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
        """
        if checks.integer("bits", bits, 32, 64) not in (32, 64):
            raise InvalidValueError(f"bits must be 32 or 64, not {bits}")
        highest = Options(bits=int(bits)).highest_key
        if block_size is not None:
            block_size = checks.integer("block_size", block_size, 1, highest)
        options = Options(block_size, checks.integer("start", start, 1, highest), int(bits))
        found = self._register(name, options)
        if found.options != options:
            raise InvalidValueError(
                f"the sequence {name!r} is already open with {found.options}, not {options}"
            )
        return found

    def reserve(self, name: str, count: int) -> range:
        """`count` consecutive keys, in one round trip."""
        name = checked_name(name)
        if name in self._by_name:
            return self._by_name[name].reserve(count)
        count = checks.integer("the number of keys", count, 0, checks.INT64_MAX)
        counter = self.holdings().counter(name)
        reserve = partial(counter.reserve, count, 0, checks.INT64_MAX, exactly=True)
        return counter.turnstile.run(reserve) if count else range(0)

    def advance(self, name: str, past: int) -> None:
        """Make later blocks start above `past`, and drop the block that we hold.

        Blocks that other processes hold are out of reach.
        """
        name, past = checked_name(name), checks.integer("past", past, 0, checks.INT64_MAX)
        holdings = self.holdings()
        counter = holdings.counter(name)

        def advance() -> None:
            if name in holdings.supplies:
                holdings.supplies[name].drop()
            counter.advance(past)

        counter.turnstile.run(advance)

    def counters(self) -> dict[str, int]:
        """The highest key reserved so far, for each name in the store."""
        self.holdings()
        return dict(sorted(self.guard.run(self.store.counters).items()))

    def initialize(self) -> None:
        """Make the counter table now. First use does so too, where it may."""
        self.holdings()
        self.guard.run(self.store.initialize)

    def close(self) -> None:
        """Give unused keys back where nobody has reserved since, and refuse further calls."""
        if not self._closed:
            self._closed = True
            self._holdings.get().give_back()

    def holdings(self) -> Holdings:
        if self._closed:
            raise ClosedError("the allocator is closed")
        return self._holdings.get()

    def _register(self, name: str, options: Options) -> sequences.Sequence:
        name = checked_name(name)
        self.holdings()
        return self._by_name.setdefault(name, sequences.Sequence(self, name, options))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        options = {name: each.options._asdict() for name, each in dict(self._by_name).items()}
        return Allocator, (self.store,), options

    def __setstate__(self, options: dict[str, dict[str, Any]]) -> None:
        for name in options:
            self.sequence(name, **options[name])

    def __repr__(self) -> str:
        return f"Allocator({self.store!r})"
