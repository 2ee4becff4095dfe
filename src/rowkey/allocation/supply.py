"""The keys that one process holds for one sequence: the block in use, and a spare.

`_lock` guards the holdings and is never held during I/O, so an event loop may take it.
"""

from __future__ import annotations

from threading import RLock
from typing import TYPE_CHECKING, NamedTuple

from rowkey.allocation.counter import Counter
from rowkey.allocation.pace import Pace
from rowkey.errors import CounterWentBackError
from rowkey.runtime.background import Workers
from rowkey.runtime.block import Block

if TYPE_CHECKING:
    from concurrent.futures import Future

_PREFETCH_AFTER_ONE_IN = 10


class Options(NamedTuple):
    block_size: int | None = None
    start: int = 1
    bits: int = 64

    @property
    def highest_key(self) -> int:
        return (1 << self.bits - 1) - 1


class Supply:
    __slots__ = (
        "_block",
        "_drops",
        "_fetch_ahead",
        "_floor",
        "_lock",
        "_pace",
        "_spare",
        "_workers",
        "counter",
        "options",
    )

    def __init__(self, counter: Counter, options: Options, workers: Workers) -> None:
        self.counter = counter
        self.options = options
        self._floor = options.start - 1
        self._workers = workers
        self._pace = Pace(options.block_size, options.bits)
        self._lock = RLock()
        self._block: Block | None = None
        self._spare = range(0)
        self._fetch_ahead: Future[None] | None = None
        self._drops = 0

    def block_after(self, spent: Block) -> Block | None:
        """The block to draw from now. Its label is the key at which to call `prefetch`."""
        with self._lock:
            if self._block is spent:
                self._block = None
            if self._block is None and self._spare:
                keys, self._spare = self._spare, range(0)
                self._block = _block_of(keys)
            return self._block

    def refill(self, wanted: int = 1) -> None:
        """Fetch a block in this thread, unless another thread has by our turn.

        A block whose size is ours to choose will have `wanted` keys at least.
        """
        with self.counter.turnstile.turn():
            if self._block is None:
                self._fetch(wanted)

    def refill_soon(self) -> Future[None]:
        """Fetch a block in the background, or join the fetch that is under way."""
        future, drops = self._fetch_ahead, self._drops

        def fetch() -> None:
            with self.counter.turnstile.turn():
                if drops == self._drops:
                    self._fetch()

        if future is None or future.done():
            future = self._fetch_ahead = self._workers.submit(fetch)
        return future

    def prefetch(self) -> None:
        # If this fails, whoever needs the block will try again and get the error.
        if self._pace.is_busy():
            self.refill_soon()

    def _fetch(self, wanted: int = 1) -> None:
        if self._spare:
            return
        size = self._pace.next_size()
        keys = self.reserve(self.options.block_size or max(size, wanted), exactly=False)
        self._pace.reserved(size)
        with self._lock:
            self._spare = keys

    def reserve(self, count: int, *, exactly: bool) -> range:
        try:
            return self.counter.reserve(
                count, self._floor, self.options.highest_key, exactly=exactly
            )
        except CounterWentBackError:
            self.drop()  # The store may since have given these keys to others.
            raise

    def skip_past(self, key: int) -> None:
        """Hand out nothing up to `key`, and move the counter past it.

        It reserves a block above the key, so that a run of rising keys costs few round trips.
        """
        with self.counter.turnstile.turn():
            with self._lock:
                self._floor = max(self._floor, key)
                rest = self._block.close() if self._block else range(0)
                rest = range(max(rest.start, key + 1), rest.stop)
                self._block = _block_of(rest) if rest else None
                self._spare = range(max(self._spare.start, key + 1), self._spare.stop)
            if key >= self.options.highest_key:
                self.counter.advance(key)
            elif not self.counter.has_passed(key):
                self._fetch()

    def drop(self) -> range:
        """Empty the holdings. Returns their unbroken tail, which no thread has drawn from."""
        with self._lock:
            rest = self._block.close() if self._block else range(0)
            spare, self._spare, self._block = self._spare, range(0), None
            self._drops += 1
            self._pace = Pace(self.options.block_size, self.options.bits)
        # Unless the two blocks touch, another process's lies between them.
        if rest and (not spare or rest.stop == spare.start):
            return range(rest.start, max(rest.stop, spare.stop))
        return spare

    def give_back(self) -> None:
        with self.counter.turnstile.turn():
            self.counter.give_back(self.drop())

    def holds_keys(self) -> bool:
        return self._block is not None or bool(self._spare)


def _block_of(keys: range) -> Block:
    return Block(keys.start, keys.stop, keys[len(keys) // _PREFETCH_AFTER_ONE_IN])
