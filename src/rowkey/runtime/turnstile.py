"""One caller at a time, with one failure for the whole queue."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from threading import RLock

from rowkey.errors import StoreError


class Turnstile:
    """Without the shared failure, the tenth caller behind a dead store would wait ten timeouts."""

    __slots__ = ("_failure", "_lock")

    def __init__(self) -> None:
        self._lock = RLock()
        self._failure: StoreError | None = None

    @contextmanager
    def turn(self) -> Iterator[None]:
        on_arrival = self._failure
        with self._lock:
            if self._failure is not None and self._failure is not on_arrival:
                raise copy(self._failure)
            try:
                yield
            except StoreError as error:
                self._failure = copy(error)
                raise
