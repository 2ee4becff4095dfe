"""Refuse a call that interrupts another on its own thread.

A signal handler or a finalizer can run between any two steps of our code, and ask for a key. Keys
in hand and ids without a store are drawn in atomic steps, so it gets those. Anything slower would
find the interrupted call's work half done, or wait for a lock that only that call can release.
"""

from collections.abc import Callable
from os import getpid
from threading import Lock, local
from typing import TypeVar

from rowkey._runtime import log
from rowkey.errors import ReentrantCallError

Result = TypeVar("Result")


class Guard:
    """Lets each thread in once at a time. Threads do not wait for each other here."""

    __slots__ = ("_thread",)

    def __init__(self) -> None:
        self._thread = local()

    def run(self, job: Callable[[], Result]) -> Result:
        inside, inside_any = self._flag(), _all_guards._flag()
        if inside.locked():
            raise refusal()
        if inside_any.locked():
            with inside:
                return job()
        try:
            with inside_any, inside:
                return job()
        finally:
            log.flush()

    def _flag(self) -> Lock:
        """A lock, since `with` lowers it whichever step a signal handler raises at."""
        flags: dict[str, Lock] = self._thread.__dict__
        process = str(getpid())
        return flags.get(process) or flags.setdefault(process, Lock())


_all_guards = Guard()


def is_nested() -> bool:
    """Whether this thread is inside any guard."""
    return _all_guards._flag().locked()


def refusal() -> ReentrantCallError:
    return ReentrantCallError(
        "this call needs the store, and it interrupted another call that is using it on the same "
        "thread, as a signal handler or a finalizer can: draw the key once the handler has "
        "returned, or in another thread"
    )
