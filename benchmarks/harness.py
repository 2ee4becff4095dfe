"""Interleaved timing, and the table that it prints."""

import gc
import time
import timeit
from functools import partial
from typing import NamedTuple

ROUNDS = 9
ROUND_SECONDS = 0.02


class Peer(NamedTuple):
    """`target` is the least ratio of the peer's time to ours."""

    label: str
    work: object
    target: float | None = None


class Row(NamedTuple):
    case: str
    ours: float
    peer: str
    theirs: float
    target: float | None = None
    unit: str = "ns"

    @property
    def ratio(self):
        return self.theirs / self.ours

    def __str__(self):
        verdict = ""
        if self.target:
            verdict = f"{self.target:.2g}x" if self.target < 10 else f"{self.target:.0f}x"
            verdict += " met" if self.ratio >= self.target else " **missed**"
        cells = [self.case, self._amount(self.ours), self.peer, self._amount(self.theirs)]
        return "| " + " | ".join([*cells, f"{self.ratio:,.2f}x", verdict]) + " |"

    def _amount(self, value):
        return f"{value:,.{0 if value >= 100 else 1}f} {self.unit}"


HEADER = "| Case | Ours | Peer or baseline | Theirs | Ratio | Target |\n|---|--:|---|--:|--:|---|"


def statements(case, ours, *peers, names, per=1, loops=None, pause=0):
    """Time short statements in a loop. `per` is how many ids one statement makes."""

    def runner(statement):
        timer = timeit.Timer(statement, gc.enable, globals=names)
        timer.timeit(1)
        count = loops or max(1, int(ROUND_SECONDS * 10 / timer.timeit(10)))

        def run():
            time.sleep(pause)
            return timer.timeit(count) / count

        return run

    runners = [runner(work) for work in [ours, *(peer.work for peer in peers)]]
    return _best(case, runners, peers, per, 3 * ROUNDS, "ns")


def calls(case, ours, *peers, per=1, rounds=ROUNDS, unit="ns"):
    """Time functions once a round. One that returns a float has timed itself."""

    runners = [partial(timed, work) for work in [ours, *(peer.work for peer in peers)]]
    return _best(case, runners, peers, per, rounds, unit)


def timed(work):
    gc.collect()
    started = time.perf_counter()
    result = work()
    return result if type(result) is float else time.perf_counter() - started


def _best(case, runners, peers, per, rounds, unit):
    scale = {"ns": 1e9, "µs": 1e6, "ms": 1e3, "s": 1}[unit] / per
    timings = [[run() for run in runners] for _ in range(rounds)]
    ours, *theirs = (min(column) * scale for column in zip(*timings, strict=True))
    return [
        Row(case, ours, peer.label, seconds, peer.target, unit)
        for peer, seconds in zip(peers, theirs, strict=True)
    ]
