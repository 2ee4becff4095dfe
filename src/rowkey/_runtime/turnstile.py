"""A queue of threads for one slow resource, in which one failure answers all who wait."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from threading import Lock
from typing import TypeVar

from rowkey._runtime import reentry
from rowkey.errors import StoreError

Result = TypeVar("Result")


class SharedFailure:
    """Gives one caller's `StoreError` to all who were queued behind it at the time.

    Otherwise the tenth caller behind a dead store would wait for ten timeouts.
    """

    __slots__ = ("latest",)

    def __init__(self) -> None:
        self.latest: StoreError | None = None

    @contextmanager
    def shared_since(self, on_arrival: StoreError | None) -> Iterator[None]:
        """Around a caller's turn. `on_arrival` is what `latest` was when it joined the queue."""
        if self.latest is not None and self.latest is not on_arrival:
            raise copy(self.latest)
        try:
            yield
        except StoreError as error:
            self.latest = copy(error)
            raise


class Turnstile:
    """Runs one thread's job at a time, and shares its failure with those who wait."""

    __slots__ = ("_failure", "_guard", "_lock")

    def __init__(self, guard: reentry.Guard) -> None:
        self._guard = guard
        self._lock = Lock()
        self._failure = SharedFailure()

    def run(self, job: Callable[[], Result]) -> Result:
        # The thread that is ahead may be waiting for the call that this one interrupted.
        if self._lock.locked() and reentry.is_nested():
            raise reentry.refusal()
        return self._guard.run(partial(self._take_turn, job))

    def _take_turn(self, job: Callable[[], Result]) -> Result:
        on_arrival = self._failure.latest
        with self._lock, self._failure.shared_since(on_arrival):
            return job()
