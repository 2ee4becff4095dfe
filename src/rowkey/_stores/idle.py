"""Connections kept between calls, only while a store is busy.

Connecting makes a refill thirty times slower, but an idle connection takes a server slot and
blocks DROP DATABASE.
"""

from collections.abc import Callable
from threading import RLock
from time import monotonic
from typing import TypeVar

from rowkey._databases.session import Session
from rowkey._runtime import background, native

Result = TypeVar("Result")

_QUIET_AFTER = 0.5
_CALLS_BEFORE_BUSY = 4


class IdleSessions:
    """Belongs to one process. A child must neither use nor close what it inherits."""

    def __init__(self) -> None:
        self._lock = RLock()
        self._sessions: list[Session] = []
        self._last_call = float("-inf")
        self._streak = 0
        self._watched = False
        self._visits: set[object] = set()

    def keep_during(self, job: Callable[[], Result]) -> Result:
        """Keep the connections that `job` opens until it ends."""
        visit = object()
        try:
            self._visits.add(visit)
            return job()
        finally:
            self._visits.discard(visit)
            if not (self._watched or self._visits):
                self.close()

    def take(self) -> Session | None:
        with self._lock:
            return self._sessions.pop() if self._sessions else None

    def put(self, session: Session) -> None:
        with self._lock:
            self._streak = 1 if self._is_quiet() else self._streak + 1
            self._last_call = monotonic()
            if self._streak >= _CALLS_BEFORE_BUSY and not self._watched:
                self._watched = background.start(self._close_when_quiet)
            if self._watched or self._visits:
                # A child that finalized these would end its parent's sessions.
                native.keep_forever(self._sessions)
                self._sessions.append(session)
                return
        session.close()

    def close(self) -> None:
        while (session := self.take()) is not None:
            session.close()

    def _is_quiet(self) -> bool:
        return monotonic() - self._last_call > _QUIET_AFTER

    def _close_when_quiet(self) -> None:
        while background.nap(_QUIET_AFTER / 2) and not self._is_quiet():
            pass
        with self._lock:
            self._watched = False
        self.close()
