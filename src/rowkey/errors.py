"""The exception tree."""

__all__ = [
    "ClockError",
    "ClosedError",
    "ColumnTypeError",
    "CounterWentBackError",
    "ExhaustedError",
    "InvalidValueError",
    "MissingExtraError",
    "NotShareableError",
    "ReentrantCallError",
    "RowkeyError",
    "StoreError",
    "UnsafeStoreError",
    "WrongTypeError",
]


class RowkeyError(Exception):
    """The base of every error that rowkey raises."""


class InvalidValueError(RowkeyError, ValueError):
    """An id, name, time, URL or option is malformed or out of range."""


class WrongTypeError(InvalidValueError, TypeError):
    """A value is of a type that cannot stand for what was asked."""


class StoreError(RowkeyError):
    """The store could not be reached, or did not commit."""


class UnsafeStoreError(StoreError):
    """The store is set up in a way that could repeat a key."""


class CounterWentBackError(UnsafeStoreError):
    """The store lost a reservation that it had acknowledged."""


class ExhaustedError(RowkeyError):
    """No key is left in the range."""


class ClockError(RowkeyError):
    """No time-ordered id can be made at the time that the clock shows."""


class ClosedError(RowkeyError):
    """The allocator was closed."""


class ColumnTypeError(RowkeyError):
    """A column's type is not what its model says, or a migration would damage its keys."""


class ReentrantCallError(RowkeyError, RuntimeError):
    """A signal handler or a finalizer needed the store while the call it interrupted was there."""


class NotShareableError(RowkeyError, TypeError):
    """An object was forked, copied or pickled, and its twin would repeat its keys."""


class MissingExtraError(RowkeyError, ImportError):
    """An optional dependency is not installed."""
