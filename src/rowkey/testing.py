"""A clock that tests set and step, ids that are the same in every run, and tests for a store."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from random import Random

from rowkey._ids.snowflake.generator import stampers
from rowkey._runtime import checks, clock, entropy, ticker, times
from rowkey._runtime.block import Block
from rowkey._stores.contract import StoreContract

__all__ = ["Clock", "StoreContract", "frozen"]

_DEFAULT_TIME = datetime(2025, 1, 1, tzinfo=UTC)


class Clock:
    """The clock that `frozen` gives. It stands still until it is set or stepped."""

    def __init__(self, when: datetime) -> None:
        self.set(when)

    @property
    def now(self) -> datetime:
        """The time that it shows, in UTC."""
        return self._now

    def set(self, when: datetime) -> None:
        """Move to that time."""
        self._ms = times.to_ms(when)
        self._now = when.astimezone(UTC)

    def step(self, by: timedelta) -> None:
        """Move forward, or back if `by` is negative."""
        if not isinstance(by, timedelta):
            raise checks.wrong_type("a step", "a timedelta", by)
        self.set(self._now + by)


@contextmanager
def frozen(when: datetime = _DEFAULT_TIME, *, seed: int | None = None) -> Iterator[Clock]:
    """Give every generator in the process a `Clock`; with a seed, repeatable random bits too.

    Afterwards the generators go on from where they were.

    Examples:
        >>> with frozen():
        ...     Ulid.new().time.year
        2025
    """
    test_clock = Clock(when)
    with ExitStack() as undo:
        undo.callback(_swap_ticks, _swap_ticks({}))
        undo.callback(clock.substitute, clock.substitute(lambda: test_clock._ms))
        if seed is not None:
            undo.callback(entropy.substitute, entropy.substitute(_seeded(seed)))
        yield test_clock


def _swap_ticks(ticks: dict[ticker.Ticker, Block]) -> dict[ticker.Ticker, Block]:
    """Give each generator the tick listed or a clean start. Returns those that they had."""
    return {each: each.swap(ticks.get(each)) for each in [ticker.shared, *stampers]}


def _seeded(seed: int) -> Callable[[int], bytes]:
    stream, process = Random(seed), os.getpid()
    # A forked child would repeat its parent's stream.
    return lambda size: stream.randbytes(size) if os.getpid() == process else os.urandom(size)
