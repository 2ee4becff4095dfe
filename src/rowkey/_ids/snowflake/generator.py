"""Snowflake: a time-ordered 63-bit integer.

    | 0 | ms since the epoch | worker | sequence |
    | 1 |         41         |   10   |    12    |

A tick's counters are whole ids here, since the time and the worker are fixed within it.
"""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from time import sleep
from weakref import WeakSet

from rowkey._allocation.allocator import Allocator
from rowkey._allocation.asynchronous import AsyncAllocator
from rowkey._codecs.text import TSID, WHITE_SPACE
from rowkey._databases.counters import LEASES
from rowkey._ids.snowflake.layout import DEFAULT, SnowflakeLayout, SnowflakeParts
from rowkey._ids.snowflake.lease import Leases
from rowkey._runtime import batches, block, checks, clock, native, ticker, times
from rowkey._runtime.fork import PerProcess
from rowkey.errors import ClockError, InvalidValueError, NotShareableError

_MOST_WORKER_BITS = 16


stampers: WeakSet[ticker.Ticker] = WeakSet()
"""For a test clock to find."""


class _Stamper(ticker.Ticker):
    def __init__(self, layout: SnowflakeLayout) -> None:
        ticker.Ticker.__init__(self)
        stampers.add(self)
        self.layout = layout
        self.epoch_ms = times.to_ms(layout.epoch)

    def ids_of(self, ms: int, worker: int) -> tuple[int, range]:
        layout, elapsed = self.layout, ms - self.epoch_ms
        if not 0 <= elapsed < 1 << layout.time_bits:
            raise ClockError(
                f"the clock shows {ms} ms since 1970, outside the {layout.time_bits} bits of "
                f"milliseconds that begin at the epoch {layout.epoch}"
            )
        first = (elapsed << layout.worker_bits | worker) << layout.sequence_bits
        return ms, range(first, first + (1 << layout.sequence_bits))


class _LeasedWorker(_Stamper):
    def __init__(self, layout: SnowflakeLayout, keys: Allocator, max_drift: timedelta) -> None:
        _Stamper.__init__(self, layout)
        # Other layouts are other ids, and so have counters of their own.
        widths = f"{layout.time_bits}-{layout.worker_bits}-{layout.sequence_bits}"
        self.new_leases = partial(
            Leases,
            keys.store,
            keys._guard,
            f"{LEASES}{self.epoch_ms}/{widths}/",
            1 << layout.worker_bits,
            max_drift // timedelta(milliseconds=1),
        )
        self.leases = PerProcess(self.new_leases)

    def open(self, now: int) -> tuple[int, range] | None:
        lease = self.leases.get().covering(now)
        if lease is None:
            self.ids_of(now, 0)  # No lease can help a time that the layout cannot hold.
            return None
        # The clock showed the lease's first millisecond once, even if it has stepped back since.
        return self.ids_of(max(now, lease.first_ms), lease.worker)

    def renew(self) -> bool:
        leases = self.leases.get()
        if leases.covering(clock.now_ms()):
            return False
        leases.renew()
        return True

    def swap(self, tick: block.Block | None) -> block.Block:
        self.leases = PerProcess(self.new_leases)
        return ticker.Ticker.swap(self, tick)


class _FixedWorker(_Stamper):
    def __init__(self, layout: SnowflakeLayout, worker: int) -> None:
        _Stamper.__init__(self, layout)
        self.worker = worker
        self.generation = native.generation()
        sleep(0.001)  # The number's last user may have stamped this very millisecond.

    def open(self, now: int) -> tuple[int, range] | None:
        if self.generation != native.generation():
            raise NotShareableError(
                f"this Snowflake has the fixed worker number {self.worker} and was made before a "
                "fork or a reset, so another process may make the same ids: make it in this "
                "process with a number of its own, or pass an Allocator"
            )
        return self.ids_of(now, self.worker)


# Two instances with one number must count together.
_fixed_workers: PerProcess[dict[tuple[SnowflakeLayout, int], _FixedWorker]] = PerProcess(dict)


class Snowflake(native.Ordinary):
    """Makes time-ordered integers that never repeat among the users of one store.

    Pass an allocator, whose store leases the worker numbers, or else a fixed `worker`. The three
    widths add up to 63 at most, and the worker has 16 at most. A host whose clock is more than
    `max_drift` ahead of the store's gets `ClockError`.

    Examples:
        >>> flakes = Snowflake(Allocator(MemoryStore()))
        >>> flakes.new() < flakes.new()
        True
    """

    def __init__(
        self,
        keys: Allocator | AsyncAllocator | None = None,
        *,
        worker: int | None = None,
        epoch: datetime = DEFAULT.epoch,
        time_bits: int | None = None,
        worker_bits: int = DEFAULT.worker_bits,
        sequence_bits: int = DEFAULT.sequence_bits,
        max_drift: timedelta = timedelta(minutes=1),
    ) -> None:
        self.layout = layout = _checked_layout(epoch, time_bits, worker_bits, sequence_bits)
        """How its ids' bits are divided."""
        self._keys = keys = keys.sync if isinstance(keys, AsyncAllocator) else keys
        self._max_drift = max_drift
        self._ticker: ticker.Ticker
        if (keys is None) == (worker is None):
            raise InvalidValueError("a Snowflake takes an Allocator or a fixed worker=, not both")
        if keys is None:
            number = checks.integer("worker", worker, 0, (1 << layout.worker_bits) - 1)
            self._ticker = _fixed_workers.get().setdefault(
                (layout, number), _FixedWorker(layout, number)
            )
        elif not isinstance(keys, Allocator):
            raise checks.wrong_type("a Snowflake's first argument", "an Allocator", keys)
        elif not isinstance(max_drift, timedelta):
            raise checks.wrong_type("max_drift", "a timedelta", max_drift)
        else:
            self._ticker = _LeasedWorker(layout, keys, max_drift)

    def new(self) -> int:
        """An id above every earlier one from this instance."""
        return self._ticker.next(0)[1]

    def poll(self) -> int:
        """An id, or -1 in place of waiting for the store or the clock."""
        return self._ticker.poll()

    def many(self, count: int) -> list[int]:
        """A rising list of new ids: up to 100 million."""
        made: list[int] = []
        for _, ids in self._ticker.runs(checks.list_length(count)):
            made.extend(ids)
        return made

    def _batches(self, count: int) -> Iterator[batches.Batch]:
        for _, ids in self._ticker.runs(count):
            yield from batches.of_integers(ids)

    def decode(self, id: int) -> SnowflakeParts:
        """The time, worker and sequence, by this instance's layout."""
        return self.layout.decode(id)

    @staticmethod
    def to_tsid(id: int) -> str:
        """The id as TSID's 13 characters.

        Examples:
            >>> Snowflake.to_tsid(41)
            '0000000000019'
        """
        return TSID.format(str, 0, checks.integer("a Snowflake", id, 0, checks.UINT64_MAX))

    @staticmethod
    def from_tsid(text: str) -> int:
        """The id that TSID's 13 characters spell."""
        if not isinstance(text, str):
            raise checks.wrong_type("a TSID", "text", text)
        return TSID.parse(text.strip(WHITE_SPACE), 0)[1]

    def __reduce__(self) -> tuple[object, ...]:
        if self._keys is None:
            raise NotShareableError(
                "a Snowflake with a fixed worker number cannot be copied or pickled, since the "
                "copy would make the same ids: pass an Allocator"
            )
        return _reopen, (self._keys, self.layout, self._max_drift)

    def __repr__(self) -> str:
        return f"<Snowflake on {self._keys or 'a fixed worker number'}>"


def _reopen(keys: Allocator, layout: SnowflakeLayout, max_drift: timedelta) -> Snowflake:
    return Snowflake(
        keys,
        epoch=layout.epoch,
        time_bits=layout.time_bits,
        worker_bits=layout.worker_bits,
        sequence_bits=layout.sequence_bits,
        max_drift=max_drift,
    )


def _checked_layout(
    epoch: datetime, time_bits: int | None, worker_bits: int, sequence_bits: int
) -> SnowflakeLayout:
    worker_bits = checks.integer("worker_bits", worker_bits, 0, _MOST_WORKER_BITS)
    sequence_bits = checks.integer("sequence_bits", sequence_bits, 0, 62 - worker_bits)
    room = 63 - worker_bits - sequence_bits
    time_bits = room if time_bits is None else checks.integer("time_bits", time_bits, 1, room)
    return SnowflakeLayout(times.from_ms(times.to_ms(epoch)), time_bits, worker_bits, sequence_bits)
