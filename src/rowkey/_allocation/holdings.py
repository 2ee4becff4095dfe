"""All that one allocator holds in one process, and giving it back when the process exits."""

import atexit
from collections import deque
from contextlib import suppress
from functools import partial
from weakref import WeakValueDictionary

from rowkey._allocation.counter import Counter, CounterStats
from rowkey._allocation.supply import Options, Supply
from rowkey._runtime import background
from rowkey._runtime.fork import PerProcess
from rowkey._runtime.reentry import Guard
from rowkey._runtime.workers import Workers
from rowkey._stores.protocol import Store
from rowkey.errors import RowkeyError

_LONGEST_EXIT_DELAY = 2.0

_alive: "PerProcess[WeakValueDictionary[int, Holdings]]" = PerProcess(WeakValueDictionary)
# So that `Allocator(path).next(name)`, which keeps no reference, still leaves no gap.
_newest: "PerProcess[deque[Holdings]]" = PerProcess(lambda: deque(maxlen=64))


class Holdings:
    def __init__(self, store: Store, guard: Guard) -> None:
        self.workers = Workers()
        self._guard = guard
        self.supplies: dict[str, Supply] = {}
        self._store = store
        self._counters: dict[str, Counter] = {}
        _alive.get()[id(self)] = self
        _newest.get().append(self)

    def counter(self, name: str) -> Counter:
        return self._counters.get(name) or self._counters.setdefault(
            name, Counter(self._store, name, self._guard)
        )

    def supply(self, name: str, options: Options) -> Supply:
        return self.supplies.get(name) or self.supplies.setdefault(
            name, Supply(self.counter(name), options, self.workers, self._guard)
        )

    def advance(self, name: str, past: int) -> None:
        counter = self.counter(name)

        def advance() -> None:
            if name in self.supplies:
                self.supplies[name].drop()
            counter.advance(past)

        counter.turnstile.run(advance)

    def stats(self) -> list[CounterStats]:
        supplies = self.supplies.copy()
        return [
            counter.stats(supplies[name].in_hand() if name in supplies else 0)
            for name, counter in sorted(self._counters.copy().items())
        ]

    def give_back(self) -> None:
        supplies = list(self.supplies.values())
        # A store that fails costs a gap and one timeout, not an error for each name.
        with suppress(RowkeyError):
            for supply in supplies:
                supply.give_back()
        for supply in supplies:
            supply.drop()
        self._store.close()


def _all_holdings() -> list[Holdings]:
    """From a copy, since another thread may make an allocator meanwhile."""
    return [found for reference in _alive.get().valuerefs() if (found := reference())]


def stats() -> list[CounterStats]:
    """The figures of every counter that this process uses, those of its models included.

    It reads memory alone, so a metrics exporter may call it at any time.
    """
    totals: dict[tuple[str, str], CounterStats] = {}
    for new in (each for holdings in _all_holdings() for each in holdings.stats()):
        if (old := totals.get(new[:2])) is not None:  # An exporter refuses a series twice.
            rooms = [room for room in (old.room, new.room) if room is not None]
            new = new._replace(
                refills=old.refills + new.refills,
                waits=old.waits + new.waits,
                errors=old.errors + new.errors,
                in_hand=old.in_hand + new.in_hand,
                room=min(rooms, default=None),
            )
        totals[new[:2]] = new
    return sorted(totals.values())


def _give_back(holders: list[Holdings]) -> None:
    for holdings in holders:
        holdings.give_back()


@atexit.register
def _give_back_at_exit() -> None:
    """Sequences stay open: a later exit handler that needs a key reserves a new block."""
    newest_first = dict.fromkeys([*reversed(_newest.get()), *_all_holdings()])
    holders = [
        holdings
        for holdings in newest_first
        if any(supply.in_hand() for supply in list(holdings.supplies.values()))
    ]
    if holders:
        background.run_at_exit(partial(_give_back, holders), _LONGEST_EXIT_DELAY)
