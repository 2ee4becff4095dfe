"""Records for the logger `rowkey`.

They are kept until the thread holds none of our locks, since a handler may itself save a row that
needs a key, or wait for a thread that does.
"""

import logging
from collections import deque
from threading import local

from rowkey._runtime.fork import PerProcess

_logger = logging.getLogger("rowkey")
_waiting: PerProcess[deque[tuple[int, str, tuple[object, ...]]]] = PerProcess(deque)
_thread = local()


def info(message: str, *values: object) -> None:
    _keep(logging.INFO, message, values)


def warning(message: str, *values: object) -> None:
    _keep(logging.WARNING, message, values)


def error(message: str, *values: object) -> None:
    _keep(logging.ERROR, message, values)


def _keep(level: int, message: str, values: tuple[object, ...]) -> None:
    # Records of a handler's own failures would call that handler for ever.
    if level > logging.INFO or not getattr(_thread, "is_flushing", False):
        _waiting.get().append((level, message, values))


def flush() -> None:
    """Pass the kept records to the application's handlers."""
    waiting = _waiting.get()
    if not waiting or getattr(_thread, "is_flushing", False):
        return
    try:
        _thread.is_flushing = True
        for _ in range(len(waiting)):
            try:
                level, message, values = waiting.popleft()
            except IndexError:  # Another thread is flushing too.
                return
            _logger.log(level, message, *values)
    finally:
        _thread.is_flushing = False
