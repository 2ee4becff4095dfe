"""Worker numbers for Snowflakes, leased by the span of time.

The store keeps one counter for each worker number, holding the last millisecond granted. A process
reserves a span of milliseconds there and stamps ids only inside it. Spans never overlap, so
uniqueness needs no clock, expiry or heartbeat.
"""

from time import monotonic, sleep
from typing import NamedTuple

from rowkey.errors import ClockError, ExhaustedError
from rowkey.runtime import clock, entropy
from rowkey.runtime.turnstile import Turnstile
from rowkey.stores.protocol import Store

# A process that dies keeps its number for the rest of its span, so the first one is short.
_SHORTEST_SPAN_MS = 250
_LONGEST_SPAN_MS = 8_000
_LONGEST_WAIT_MS = 1_000
_MOST_TRIES = 20
_FREE_NUMBERS_TO_CHOOSE_FROM = 8


class Lease(NamedTuple):
    worker: int
    first_ms: int
    last_ms: int


class Leases:
    """One process's lease for one Snowflake."""

    def __init__(self, store: Store, prefix: str, workers: int, max_drift_ms: int) -> None:
        self.current: Lease | None = None
        self._store = store
        self._prefix = prefix
        self._workers = workers
        self._max_drift_ms = max_drift_ms
        self._store_clock_offset = float("-inf")
        self._span = _SHORTEST_SPAN_MS
        self._turnstile = Turnstile()

    def covering(self, now: int) -> Lease | None:
        lease = self.current
        return lease if lease is not None and now <= lease.last_ms else None

    def renew(self) -> None:
        with self._turnstile.turn():
            for tries in range(_MOST_TRIES):
                if self.covering(clock.now_ms()):
                    return
                self._try_to_lease(tries)
        raise ExhaustedError(
            f"no Snowflake worker number could be leased in {_MOST_TRIES} tries: other processes "
            f"keep taking all {self._workers}, or the store is too slow"
        )

    def _try_to_lease(self, tries: int) -> None:
        before = self.current
        in_steady_use = before is not None and clock.now_ms() - before.last_ms < self._span
        if in_steady_use:
            self._span = min(2 * self._span, _LONGEST_SPAN_MS)
        elif not tries:
            self._span = _SHORTEST_SPAN_MS
        # Our last number is likely to be free still, which spares reading the others.
        worker = before.worker if before and not tries else self._free_worker(tries)
        now = self._checked_now()
        last_ms = self._store.reserve(f"{self._prefix}{worker}", self._span, now - 1)
        first_ms = last_ms - self._span + 1
        # If another process got there first, the span is still to come, and ids may not be early.
        if first_ms - now <= _SHORTEST_SPAN_MS and tries >= _MOST_TRIES // 2:
            sleep((first_ms - now + 1) / 1000)
        if first_ms <= max(now, clock.now_ms()):
            self.current = Lease(worker, first_ms, last_ms)
        if not self.covering(clock.now_ms()) and self.current is not before:
            self._span = min(2 * self._span, _LONGEST_SPAN_MS)  # The store is slower than that.

    def _free_worker(self, tries: int) -> int:
        counters, now = self._store.counters(), self._checked_now()
        ends = [counters.get(f"{self._prefix}{worker}", 0) for worker in range(self._workers)]
        wait_ms = max(min(ends) + 1 - now, 0)
        if wait_ms > _LONGEST_WAIT_MS:
            raise ExhaustedError(
                f"all {self._workers} Snowflake worker numbers are leased for another {wait_ms} "
                "ms: there are more processes than numbers, or this host's clock is behind"
            )
        sleep(wait_ms / 1000)
        free = [worker for worker, end in enumerate(ends) if end < now + wait_ms]
        # Low numbers keep the table small; the choice widens when processes collide.
        choices = free[: _FREE_NUMBERS_TO_CHOOSE_FROM << 2 * tries]
        return choices[entropy.word() % len(choices)]

    def _checked_now(self) -> int:
        """A lease from a clock far ahead would keep that number from everyone until then."""
        now = clock.now_ms()
        if self._lead(now) > self._max_drift_ms:
            asked_at = 1000 * monotonic()
            self._store_clock_offset = self._store.now_ms() - asked_at
            if (lead := self._lead(now)) > self._max_drift_ms:
                raise ClockError(
                    f"this host's clock is {lead / 1000:.1f} s ahead of the store's, and "
                    f"max_drift is {self._max_drift_ms / 1000:g} s: set the clocks right"
                )
        return now

    def _lead(self, now: int) -> float:
        return now - (1000 * monotonic() + self._store_clock_offset)
