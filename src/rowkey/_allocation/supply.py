"""The keys that one process holds for one sequence: the block in use, and a spare.

`_lock` guards the holdings and is never held during I/O, so an event loop may take it.
"""

from concurrent.futures import Future
from functools import partial
from threading import RLock
from typing import NamedTuple

from rowkey._allocation.counter import Counter
from rowkey._allocation.pace import Pace
from rowkey._runtime import checks, log, reentry, snapshots
from rowkey._runtime.block import Block
from rowkey._runtime.workers import Workers
from rowkey.errors import CounterWentBackError, InvalidValueError, RowkeyError

_PREFETCH_AFTER_ONE_IN = 10


class Options(NamedTuple):
    block_size: int | None = None
    start: int = 1
    bits: int = 64

    @property
    def highest_key(self) -> int:
        return (1 << self.bits - 1) - 1


def checked_bits(bits: int) -> int:
    if not checks.is_integer(bits) or bits not in (32, 64):
        raise InvalidValueError(f"bits must be 32 or 64, not {checks.quote(bits)}")
    return int(bits)


class Supply:
    """Fetches blocks through the counter's turnstile, and hands them to the sequence."""

    __slots__ = (
        "_block",
        "_drops",
        "_era",
        "_fetch_ahead",
        "_floor",
        "_guard",
        "_lock",
        "_pace",
        "_spare",
        "_workers",
        "counter",
        "options",
    )

    def __init__(
        self, counter: Counter, options: Options, workers: Workers, guard: reentry.Guard
    ) -> None:
        self.counter = counter
        self.options = options
        self._floor = options.start - 1
        self._workers = workers
        self._guard = guard
        self._pace = Pace(options.block_size, options.bits)
        self._lock = RLock()
        self._era = snapshots.era()
        self._block: Block | None = None
        self._spare = range(0)
        self._fetch_ahead: Future[None] | None = None
        self._drops = 0

    def block_after(self, spent: Block) -> Block | None:
        """The block to draw from now. Its label is the key at which to call `prefetch`."""
        return self._guard.run(partial(self._swap, spent))

    def _swap(self, spent: Block) -> Block | None:
        with self._lock:
            self._drop_if_restored()
            if self._block is spent:
                self._block = None
            if self._block is None:
                keys, self._spare = self._spare, range(0)
                self._block = self._block_of(keys)
            return self._block

    def refill(self, wanted: int = 1) -> None:
        """Fetch a block in this thread, unless another thread has by our turn.

        A block whose size is ours to choose will have `wanted` keys at least.
        """
        self.counter.waits += 1
        self.counter.turnstile.run(lambda: self._fetch(wanted) if self._block is None else None)

    def refill_soon(self) -> Future[None]:
        """For a task that waits: fetch in the background, or join the fetch under way."""
        self.counter.waits += 1
        return self._fetch_in_background(is_awaited=True)

    def prefetch(self) -> None:
        if self._pace.is_busy() and not reentry.is_nested():
            self._fetch_in_background(is_awaited=False)

    def _fetch_in_background(self, is_awaited: bool) -> Future[None]:
        future, drops = self._fetch_ahead, self._drops

        def fetch() -> None:
            try:
                if drops == self._drops:
                    self._fetch()
            except RowkeyError as error:
                if not is_awaited:
                    log.warning("a background refill of %r failed: %s", self.counter.name, error)
                    # Any other fault shows again at the next try, but a try moves the counter on.
                    if isinstance(error, CounterWentBackError):
                        self.counter.unreported = error
                raise

        if future is None or future.done():
            job = partial(self.counter.turnstile.run, fetch)
            future = self._fetch_ahead = self._workers.submit(job)
        return future

    def _fetch(self, wanted: int = 1) -> None:
        era = self._drop_if_restored()
        if self._spare:
            return
        size = self._pace.next_size()
        keys = self._reserve(self.options.block_size or max(size, wanted), exactly=False)
        self._pace.reserved(size)
        with self._lock:
            if era == self._era:
                self._spare = keys

    def reserve(self, count: int) -> range:
        """`count` consecutive keys, apart from the blocks."""
        return self.counter.turnstile.run(partial(self._reserve, count, exactly=True))

    def _reserve(self, count: int, *, exactly: bool) -> range:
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
        self.counter.turnstile.run(partial(self._skip_past, key))

    def raise_floor(self, key: int) -> None:
        """Hand out nothing up to `key`. The counter moves past it at the next reservation."""
        self.counter.turnstile.run(partial(self._raise_floor, key))

    def _raise_floor(self, key: int) -> None:
        with self._lock:
            self._floor = max(self._floor, key)
            rest = self._block.close() if self._block else range(0)
            rest = range(max(rest.start, key + 1), rest.stop)
            self._block = self._block_of(rest)
            self._spare = range(max(self._spare.start, key + 1), self._spare.stop)

    def _skip_past(self, key: int) -> None:
        self._raise_floor(key)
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

    def _drop_if_restored(self) -> int:
        """Keys of an earlier era are neither used nor given back: a twin may hold them too."""
        with self._lock:
            if (era := snapshots.era()) != self._era:
                self.drop()
                self._era = era
            return era

    def give_back(self) -> None:
        self.counter.turnstile.run(self._give_back)

    def _give_back(self) -> None:
        self._drop_if_restored()
        self.counter.give_back(self.drop())

    def in_hand(self) -> int:
        block = self._block
        held = (block.left() if block else 0) + len(self._spare)
        return held if self._era == snapshots.era() else 0

    def _block_of(self, keys: range) -> Block | None:
        if not keys:
            return None
        return Block(keys.start, keys.stop, keys[len(keys) // _PREFETCH_AFTER_ONE_IN], self._era)
