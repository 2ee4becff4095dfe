"""Short-lived threads, and keeping them out of the way of a fork.

A thread that is at work during a fork leaves the child with locks that nobody will release:
SQLite's, OpenSSL's, and after a fork from C the GIL itself. So a fork waits for our threads.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread, current_thread, get_ident, main_thread
from time import sleep

from rowkey._runtime import native, signals
from rowkey._runtime.fork import PerProcess

_POLL = 0.001
_LONGEST_FORK_DELAY = 2.0

_at_work: set[object] = set()
"""The threads that a fork waits for, and a token for each that is about to start."""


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
        # Not for ever: a signal handler that interrupted the fork may be waiting for us.
        for _ in range(round(2 * _LONGEST_FORK_DELAY / _POLL)):
            if not forking.is_set():
                break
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
    token, earlier = object(), sys.exception()

    def run() -> None:
        try:
            _at_work.add(get_ident())
            _at_work.discard(token)
            job()
        finally:
            _at_work.discard(get_ident())

    try:
        with undisturbed():
            _at_work.add(token)
            Thread(target=run, name="rowkey", daemon=True).start()
    except BaseException as error:
        _at_work.discard(token)
        if type(error) is not RuntimeError or signals.interruption(error, earlier):
            raise
        return False  # The interpreter is exiting, or the system is out of threads.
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
