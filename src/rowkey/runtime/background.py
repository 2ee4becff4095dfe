"""Short-lived threads, and keeping them out of the way of a fork.

A thread that is at work during a fork leaves the child with locks that nobody will release:
SQLite's, OpenSSL's, and after a fork from C the GIL itself. So a fork waits for our threads.
"""

from __future__ import annotations

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, RLock, Thread, current_thread, get_ident, main_thread
from time import sleep
from typing import TYPE_CHECKING, Any, TypeVar

from rowkey.runtime import native
from rowkey.runtime.fork import PerProcess

if TYPE_CHECKING:
    from concurrent.futures import Future

Result = TypeVar("Result")

_POLL = 0.001
_LONGEST_FORK_DELAY = 2.0
_MOST_WORKERS = 16

_at_work: set[int] = set()


def _new_process() -> Event:
    _at_work.clear()
    return Event()


_forking = PerProcess(_new_process)


@contextmanager
def undisturbed() -> Iterator[None]:
    """Make a fork in another thread wait until this block ends."""
    forking, thread = _forking.get(), get_ident()
    if thread in _at_work:
        yield
        return
    try:
        _at_work.add(thread)
        while forking.is_set():
            _at_work.discard(thread)
            sleep(_POLL)
            _at_work.add(thread)
        yield
    finally:
        _at_work.discard(thread)


def start(job: Callable[[], object]) -> bool:
    """Run `job` in a daemon thread, if the process can have one."""
    uwsgi = sys.modules.get("uwsgi")
    if uwsgi is not None and uwsgi.worker_id() == 0:
        return False  # Its master forks from C, at any time.
    counted = Event()

    def run() -> None:
        with undisturbed():
            counted.set()
            job()

    try:
        Thread(target=run, name="rowkey", daemon=True).start()
    except RuntimeError:  # The interpreter is exiting, or the system is out of threads.
        return False
    counted.wait()
    return True


def run_at_exit(job: Callable[[], object], seconds: float) -> None:
    """Run `job`, and give up on it after that long."""
    done = Event()

    def run() -> None:
        try:
            job()
        finally:
            done.set()

    if start(run):
        done.wait(seconds)
        return
    import signal  # Python 3.12 starts no thread at exit.

    if hasattr(signal, "setitimer") and current_thread() is main_thread():
        signal.signal(signal.SIGALRM, _give_up)
        signal.setitimer(signal.ITIMER_REAL, seconds)
        with suppress(_GiveUp):
            try:
                job()
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)


class _GiveUp(BaseException):
    pass


def _give_up(*signal_and_frame: object) -> None:
    raise _GiveUp


def nap(seconds: float) -> bool:
    """Sleep in a background thread. False means that a fork is waiting for it to end."""
    return not _forking.get().wait(seconds)


def _before_fork() -> None:
    _forking.get().set()
    for _ in range(round(_LONGEST_FORK_DELAY / _POLL)):
        if _at_work <= {get_ident()}:
            break
        sleep(_POLL)


def _after_fork() -> None:
    _forking.get().clear()


def _before_bare_fork() -> None:
    if not _forking.get().is_set():
        _before_fork()
        _after_fork()


native.before_bare_fork(_before_bare_fork, _at_work)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork)


class Workers:
    """A bounded pool whose threads, unlike an executor's, end when idle and never delay exit."""

    def __init__(self) -> None:
        self._lock = RLock()
        self._jobs: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._running = 0

    def submit(self, job: Callable[[], Result]) -> Future[Result]:
        from concurrent.futures import Future

        future: Future[Result] = Future()
        future.set_running_or_notify_cancel()  # Several callers may wait: none can cancel it.
        with self._lock:
            self._jobs.append((job, future))
            if self._running == _MOST_WORKERS:
                return future
            self._running += 1
        if not start(self._work):
            self._work()
        return future

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._jobs:
                    self._running -= 1
                    return
                job, future = self._jobs.popleft()
            try:
                future.set_result(job())
            except BaseException as error:
                future.set_exception(error)
