"""A queue of threads for one slow resource, in which one failure answers all who wait."""

from collections.abc import Callable
from copy import copy
from functools import partial
from threading import Lock
from typing import TypeVar

from rowkey.errors import StoreError
from rowkey.runtime import reentry

Result = TypeVar("Result")


class Turnstile:
    """Runs one job at a time. When a job raises `StoreError`, so do those queued behind it.

    Otherwise the tenth caller behind a dead store would wait for ten timeouts.
    """

    __slots__ = ("_failure", "_guard", "_lock")

    def __init__(self, guard: reentry.Guard) -> None:
        self._guard = guard
        self._lock = Lock()
        self._failure: StoreError | None = None

    def run(self, job: Callable[[], Result]) -> Result:
        # The thread that is ahead may be waiting for the call that this one interrupted.
        if self._lock.locked() and reentry.is_nested():
            raise reentry.refusal()
        return self._guard.run(partial(self._take_turn, job))

    def _take_turn(self, job: Callable[[], Result]) -> Result:
        on_arrival = self._failure
        with self._lock:
            if self._failure is not None and self._failure is not on_arrival:
                raise copy(self._failure)
            try:
                return job()
            except StoreError as error:
                self._failure = copy(error)
                raise
