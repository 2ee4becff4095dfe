"""Pairs of a millisecond and a counter that rise strictly, for every time-ordered id.

The millisecond is the highest clock reading seen so far. When the clock stands still or steps
back, the counter counts on. When it is spent, callers wait for the clock and never run ahead.

There is no lock, so a signal handler or a finalizer is served at any moment. A caller closes the
current tick and proposes the next. One proposal wins, and the other callers start again from it.
"""

from __future__ import annotations

from time import monotonic, sleep

from rowkey._runtime import block, clock, entropy, native
from rowkey.errors import ClockError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

COUNTER_BITS = 26
LONGEST_WAIT = 1.0
_POLL = 0.0001
LONGEST_RUN = 32_768


class Ticker:
    """`tick` holds the unused counters of one millisecond, which is its label."""

    def __init__(self) -> None:
        self.tick = _no_tick()

    def next(self, position: int) -> tuple[int, int]:
        """`position` is the id's place in a list, which reads the clock only now and then."""
        tick = self.tick
        if position % 256 or clock.now_ms() <= tick.label:
            counter = tick.take()
            if counter >= 0:
                return tick.label, counter
        ms, counters = self.take(1)
        return ms, counters.start

    def poll(self) -> int:
        """A counter alone, or -1 in place of waiting."""
        tick = self.tick
        counter = tick.take() if clock.now_ms() <= tick.label else -1
        if counter >= 0:
            return counter
        run = self.try_take(1)
        return -1 if run is None else run[1].start

    def runs(self, count: int) -> Iterator[tuple[int, range]]:
        """`count` counters in all, in short runs that each read the clock."""
        while count:
            ms, counters = self.take(min(count, LONGEST_RUN))
            count -= len(counters)
            yield ms, counters

    def take(self, count: int) -> tuple[int, range]:
        """From one to `count` counters of one millisecond."""
        polls, deadline = 0, 0.0
        while (run := self.try_take(count)) is None:
            if self.renew():
                continue
            deadline = deadline or monotonic() + LONGEST_WAIT
            polls += 1  # Libraries that freeze time freeze `monotonic` too.
            if monotonic() > deadline or polls * _POLL > LONGEST_WAIT:
                raise ClockError(
                    "all the ids of this millisecond are used, and the clock did not pass it "
                    f"within a second: it is {self.tick.label - clock.now_ms()} ms behind"
                )
            sleep(_POLL)
        return run

    def try_take(self, count: int) -> tuple[int, range] | None:
        """As `take`, but `None` in place of waiting."""
        while True:
            old = self.tick.latest()
            now = clock.now_ms()
            inherited = old.generation != native.generation()
            if inherited and now == old.label:
                sleep(0.001)  # A new counter could start below the ids of this millisecond.
                now = clock.now_ms()
            rest = old.close()
            run = self.open(now) if inherited or now > old.label else (old.label, rest)
            if run is None or not run[1]:
                if old.latest() is old:
                    return None
                continue
            ms, counters = run
            new = block.Block(counters.start + count, counters.stop, ms)
            if old.hand_over(new):
                self.tick = new  # If this comes late, `new` is closed and leads to the latest.
                return ms, counters[:count]

    def open(self, now: int) -> tuple[int, range] | None:
        """The counters of a new millisecond, or `None` if it takes `renew` first."""
        if not 0 <= now < 2**48:
            raise ClockError(f"the clock shows {now} ms since 1970, which an id cannot hold")
        # A random start keeps processes apart, and leaves half of the range at least.
        return now, range(entropy.word() >> (65 - COUNTER_BITS), 1 << COUNTER_BITS)

    def renew(self) -> bool:
        """Do the slow work that `open` is waiting for. Says whether there was any."""
        return False

    def swap(self, tick: block.Block | None) -> block.Block:
        """Go on from that tick, or make a clean start, for a change to another clock."""
        before, self.tick = self.tick, _no_tick() if tick is None else tick
        return before


def _no_tick() -> block.Block:
    return block.Block(0, 0, -(2**63))


shared = Ticker()
"""The one that all 128-bit kinds draw from."""
