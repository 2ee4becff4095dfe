"""Worker numbers for Snowflakes, leased by the span of time.

The store keeps one counter for each worker number, holding the last millisecond granted. A process
reserves a span of milliseconds there and stamps ids only inside it. Spans never overlap, so
uniqueness needs no clock, expiry or heartbeat.

A failover or a restore may lose leases. None of them reaches further past the store's clock than
`max_drift` and the longest span, so for that long after a change of lineage no lease starts.
"""

from functools import partial
from time import monotonic, sleep
from typing import NamedTuple

from rowkey._runtime import clock, entropy, log, snapshots
from rowkey._runtime.reentry import Guard
from rowkey._runtime.turnstile import Turnstile
from rowkey._stores.protocol import Store
from rowkey._stores.sql import SqlStore
from rowkey.errors import ClockError, ExhaustedError, StoreError

# A process that dies keeps its number for the rest of its span, so the first one is short.
_SHORTEST_SPAN_MS = 250
_BUSY_SPAN_MS = 8_000
# A quiet process opens a connection for each lease, so it takes the longest.
_LONGEST_SPAN_MS = 12_000
_SPAN_OVER_DELAY = 4
_CLOCK_MARGIN_MS = 1_000  # For a slow reading, and for two servers whose clocks differ.
_LONGEST_WAIT_MS = 1_000
_LONGEST_WAIT_FOR_LOST_LEASES_MS = 20_000
_MOST_TRIES = 20
_FREE_NUMBERS_TO_CHOOSE_FROM = 8


class Lease(NamedTuple):
    worker: int
    first_ms: int
    last_ms: int
    era: int


class Leases:
    """One process's lease for one Snowflake."""

    def __init__(
        self, store: Store, guard: Guard, prefix: str, workers: int, max_drift_ms: int
    ) -> None:
        self.current: Lease | None = None
        self._store = store
        self._prefix = prefix
        self._workers = workers
        self._max_drift_ms = max_drift_ms
        self._store_clock_offset = float("-inf")
        self._span = _SHORTEST_SPAN_MS
        self._store_delay_ms = 0
        self._turnstile = Turnstile(guard)

    def covering(self, now: int) -> Lease | None:
        lease = self.current
        is_valid = lease is not None and now <= lease.last_ms and lease.era == snapshots.era()
        return lease if is_valid else None

    def renew(self) -> None:
        if isinstance(self._store, SqlStore):
            self._turnstile.run(partial(self._store._on_one_connection, self._renew))
        else:
            self._turnstile.run(self._renew)

    def _renew(self) -> None:
        if self.covering(clock.now_ms()):
            return
        self._span = self._next_span()
        for tries in range(_MOST_TRIES):
            self._try_to_lease(tries)
            if self.covering(clock.now_ms()):
                return
        raise ExhaustedError(
            f"no Snowflake worker number could be leased in {_MOST_TRIES} tries: other processes "
            f"keep taking all {self._workers}, or the store is too slow"
        )

    def _next_span(self) -> int:
        if self.current is None:
            return _SHORTEST_SPAN_MS
        unused_for = clock.now_ms() - self.current.last_ms
        if unused_for < _SHORTEST_SPAN_MS:
            return max(self._span, min(2 * self._span, _BUSY_SPAN_MS))
        return _LONGEST_SPAN_MS if unused_for < _LONGEST_SPAN_MS else _SHORTEST_SPAN_MS

    def _try_to_lease(self, tries: int) -> None:
        self._outwait_lost_leases()
        before, era = self.current, snapshots.era()
        # Our last number is likely to be free still, which spares reading the others.
        is_ours = before is not None and not tries and before.era == era
        worker = before.worker if before and is_ours else self._free_worker(tries)
        # A lease must outlast its own way here.
        span = min(max(self._span, _SPAN_OVER_DELAY * self._store_delay_ms), _LONGEST_SPAN_MS)
        now, asked_at = self._checked_now(), monotonic()
        last_ms = self._store.reserve(f"{self._prefix}{worker}", span, now - 1)
        self._store_delay_ms = _ms_since(asked_at)
        first_ms = last_ms - span + 1
        # If another process got there first, the span is still to come, and ids may not be early.
        if first_ms - now <= _SHORTEST_SPAN_MS and tries >= _MOST_TRIES // 2:
            sleep((first_ms - now + 1) / 1000)
        if self._lost_leases_end() < first_ms <= max(now, clock.now_ms()):
            self.current = Lease(worker, first_ms, last_ms, era)

    def _lost_leases_end(self) -> int:
        changed_at = self._store._changed_at_ms() if isinstance(self._store, SqlStore) else 0
        reach = self._max_drift_ms + _LONGEST_SPAN_MS + _CLOCK_MARGIN_MS
        return changed_at + reach if changed_at else 0

    def _outwait_lost_leases(self) -> None:
        wait_ms = self._lost_leases_end() + 1 - clock.now_ms()
        if 0 < wait_ms <= _LONGEST_WAIT_FOR_LOST_LEASES_MS:
            log.warning("Snowflakes waited %d ms for leases that the store may have lost", wait_ms)
            sleep((wait_ms + 1) / 1000)
            wait_ms = self._lost_leases_end() + 1 - clock.now_ms()
        if wait_ms > 0:
            raise StoreError(
                f"no Snowflake worker number can be leased for another {wait_ms / 1000:.0f} s: "
                "the store has had a failover or a restore, and leases that it lost may still be "
                "in use. A lower max_drift shortens this."
            )

    def _free_worker(self, tries: int) -> int:
        asked_at = monotonic()
        counters = self._store.counters()
        self._store_delay_ms = max(self._store_delay_ms, _ms_since(asked_at))
        now = self._checked_now()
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
            asked_at, answer = 1000 * monotonic(), self._store.now_ms()
            # A slow answer is given the benefit of the doubt, but only within our margin.
            read_at = max(asked_at, 1000 * monotonic() - _CLOCK_MARGIN_MS / 2)
            self._store_clock_offset, now = answer - read_at, clock.now_ms()
            if (lead := self._lead(now)) > self._max_drift_ms:
                raise ClockError(
                    f"this host's clock is {lead / 1000:.1f} s ahead of the store's, and "
                    f"max_drift is {self._max_drift_ms / 1000:g} s: set the clocks right"
                )
        return now

    def _lead(self, now: int) -> float:
        return now - (1000 * monotonic() + self._store_clock_offset)


def _ms_since(moment: float) -> int:
    return int(1000 * (monotonic() - moment))
