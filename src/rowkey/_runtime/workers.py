"""A bounded pool whose threads, unlike an executor's, end when idle and never delay the exit."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from threading import RLock
from typing import TypeVar

from rowkey._runtime import background
from rowkey.errors import RowkeyError

Result = TypeVar("Result")

_MOST_WORKERS = 16


class Workers:
    """Runs jobs in the background, or in the caller's thread where no other can start."""

    def __init__(self) -> None:
        self._lock = RLock()
        self._jobs: deque[Callable[[], object]] = deque()
        self._running: set[object] = set()

    def submit(self, job: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        future.set_running_or_notify_cancel()  # Several callers may wait: none can cancel it.
        worker = object()
        try:
            with self._lock:
                self._jobs.append(partial(_run, job, future))
                if len(self._running) >= _MOST_WORKERS:
                    return future
                self._running.add(worker)
            if not background.start(partial(self._work, worker)):
                self._work(worker)
                # Here the job may have been interrupted by a signal that is meant for the caller.
                if future.done() and not isinstance(future.exception(), RowkeyError):
                    future.result()
        except BaseException:
            self._running.discard(worker)
            raise
        return future

    def _work(self, worker: object) -> None:
        while True:
            with self._lock:
                if not self._jobs:
                    self._running.discard(worker)
                    return
                job = self._jobs.popleft()
            job()


def _run(job: Callable[[], Result], future: Future[Result]) -> None:
    try:
        future.set_result(job())
    except BaseException as error:
        future.set_exception(error)
