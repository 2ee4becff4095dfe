"""Counters that last as long as the process."""

import os
from collections.abc import Callable
from threading import Lock
from typing import NoReturn, TypeVar

from rowkey._runtime import clock
from rowkey._runtime.checks import INT64_MAX
from rowkey._runtime.reentry import Guard
from rowkey.errors import ExhaustedError, NotShareableError

Result = TypeVar("Result")


class MemoryStore:
    """A `Store` in this process's memory, for tests and in-memory databases.

    It cannot be copied, pickled or used after a fork.
    """

    def __init__(self) -> None:
        self._counters: dict[str, int] = {}
        self._lock = Lock()
        self._guard = Guard()
        self._process = os.getpid()

    def reserve(self, name: str, count: int, floor: int) -> int:
        """Set the counter to `max(counter, floor) + count`, and return it."""

        def reserve() -> int:
            top = max(self._counters.get(name, 0), floor) + count
            if top > INT64_MAX:
                raise ExhaustedError(f"the counter {name!r} has no {count} 64-bit keys left")
            self._counters[name] = top
            return top

        return self._alone(reserve)

    def give_back(self, name: str, expected: int, lowered: int) -> bool:
        """Set the counter to `lowered` if it still is `expected`, and say whether it was."""

        def give_back() -> bool:
            if self._counters.get(name) != expected:
                return False
            self._counters[name] = lowered
            return True

        return self._alone(give_back)

    def counters(self) -> dict[str, int]:
        """Every counter, by name."""
        return self._alone(self._counters.copy)

    def initialize(self) -> None:
        """Do nothing: there is no table to make."""

    def now_ms(self) -> int:
        """This host's clock, in milliseconds since 1970."""
        return clock.now_ms()

    def close(self) -> None:
        """Do nothing: there is no connection."""

    def _alone(self, job: Callable[[], Result]) -> Result:
        if os.getpid() != self._process:
            raise NotShareableError(
                "an in-memory store cannot be used after a fork, since parent and child would "
                "hand out the same keys: use a file or a server"
            )

        def locked() -> Result:
            with self._lock:
                return job()

        return self._guard.run(locked)

    def __reduce__(self) -> NoReturn:
        raise NotShareableError(
            "an in-memory store cannot be copied or pickled, since the copy would hand out the "
            "same keys: use a file or a server"
        )

    def __repr__(self) -> str:
        return "MemoryStore()"
