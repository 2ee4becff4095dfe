"""All that one allocator holds in one process, and giving it back when the process exits."""

import atexit
from collections import deque
from contextlib import suppress
from functools import partial
from weakref import WeakSet

from rowkey.allocation.counter import Counter
from rowkey.allocation.supply import Options, Supply
from rowkey.errors import RowkeyError
from rowkey.runtime import background
from rowkey.runtime.fork import PerProcess
from rowkey.stores.protocol import Store

_LONGEST_EXIT_DELAY = 2.0

_alive: "PerProcess[WeakSet[Holdings]]" = PerProcess(WeakSet)
# So that `Allocator(path).next(name)`, which keeps no reference, still leaves no gap.
_newest: "PerProcess[deque[Holdings]]" = PerProcess(lambda: deque(maxlen=64))


class Holdings:
    def __init__(self, store: Store) -> None:
        self.workers = background.Workers()
        self.supplies: dict[str, Supply] = {}
        self._store = store
        self._counters: dict[str, Counter] = {}
        _alive.get().add(self)
        _newest.get().append(self)

    def counter(self, name: str) -> Counter:
        return self._counters.get(name) or self._counters.setdefault(
            name, Counter(self._store, name)
        )

    def supply(self, name: str, options: Options) -> Supply:
        return self.supplies.get(name) or self.supplies.setdefault(
            name, Supply(self.counter(name), options, self.workers)
        )

    def give_back(self) -> None:
        supplies = list(self.supplies.values())
        # A store that fails costs a gap and one timeout, not an error for each name.
        with suppress(RowkeyError):
            for supply in supplies:
                supply.give_back()
        for supply in supplies:
            supply.drop()
        self._store.close()


def _give_back(holders: list[Holdings]) -> None:
    for holdings in holders:
        holdings.give_back()


@atexit.register
def _give_back_at_exit() -> None:
    """Sequences stay open: a later exit handler that needs a key reserves a new block."""
    newest_first = dict.fromkeys([*reversed(_newest.get()), *_alive.get()])
    holders = [
        holdings
        for holdings in newest_first
        if any(supply.holds_keys() for supply in list(holdings.supplies.values()))
    ]
    if holders:
        background.run_at_exit(partial(_give_back, holders), _LONGEST_EXIT_DELAY)
