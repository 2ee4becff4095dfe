"""One DB-API connection in autocommit mode, which is left as it was found.

Closing a connection may only return it to a pool, where the application gets it next. So every
change to one goes through `assign` or `undo_with`, and `close` takes them all back.
"""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from rowkey._runtime import signals
from rowkey.errors import StoreError


class Session:
    """Runs statements. `is_private` says that nobody else will get the connection."""

    def __init__(self, connection: Any, is_private: bool = False) -> None:
        self.connection = connection
        self.is_private = is_private
        self.checked = False
        self.notices: list[str] = []
        self._cursor: Any = None
        self._undo: list[Callable[[], object]] = []

    def undo_with(self, step: Callable[[], object]) -> None:
        """Call before making the change, which may be interrupted."""
        if not self.is_private:
            self._undo.append(step)

    def assign(self, attribute: str, value: object) -> None:
        """Set an attribute of the connection until `close`."""
        connection = self.connection
        before = getattr(connection, attribute, None)
        self.undo_with(partial(setattr, connection, attribute, before))
        setattr(connection, attribute, value)

    def autocommit(self) -> None:
        # DB-API leaves this out: some drivers have a method, others an attribute.
        connection = self.connection
        if callable(getattr(connection, "autocommit", None)):
            was_on = getattr(connection, "autocommit_state", False)
            self.undo_with(partial(connection.autocommit, was_on))
            connection.autocommit(True)
        else:
            self.assign("autocommit", True)

    @contextmanager
    def transaction(self, begin: str) -> Iterator[None]:
        """If the block raises, the session must be closed, which rolls back."""
        rollback = partial(self.run, "ROLLBACK")
        self._undo.append(rollback)
        self.run(begin)
        yield
        self.run("COMMIT")
        self._undo.remove(rollback)

    def run(self, statement: str) -> Any:
        """Returns the cursor."""
        cursor = self._cursor = self.connection.cursor()
        cursor.execute(statement)
        return cursor

    def succeeds(self, statement: str) -> bool:
        return _works(partial(self.run, statement))

    def rows(self, statement: str) -> list[Any]:
        """Give each column a name of its own: the connection may return rows as dicts."""
        return rows_of(self.run(statement))

    def close(self) -> None:
        """It is often closed because it broke, so a driver's error is no news."""
        is_restored = False
        try:
            if self._cursor is not None:  # Left open in a traceback, it keeps SQLite's lock.
                _works(self._cursor.close)
            is_restored = self.is_private or self._restore()
        finally:
            if not is_restored and hasattr(self.connection, "pgconn"):
                self.connection.pgconn.finish()  # So that psycopg's pool cannot use it again.
            elif not is_restored:
                self._restore()  # The steps that a signal handler's exception cut off.
            _works(self.connection.close)

    def _restore(self) -> bool:
        all_worked = True
        while self._undo:
            all_worked &= _works(self._undo[-1])
            self._undo.pop()
        return all_worked


def rows_of(cursor: Any) -> list[Any]:
    while cursor.description is None and cursor.nextset():  # Past statements with no result.
        pass
    return [tuple(row.values()) if isinstance(row, Mapping) else row for row in cursor.fetchall()]


def _works(step: Callable[[], object]) -> bool:
    earlier = sys.exception()
    try:
        step()
    except Exception as error:
        require_drivers_error(error, earlier)
        return False
    return True


def require_drivers_error(error: Exception, earlier: BaseException | None) -> None:
    """Raise it again, unless the driver or the network raised it.

    `earlier` is the exception that was being handled before the driver was called.
    """
    if (interruption := signals.interruption(error, earlier)) is not None:
        raise interruption from None
    if not (type(error) is StoreError or isinstance(error, OSError) or _is_of_a_driver(error)):
        raise error


def _is_of_a_driver(error: Exception) -> bool:
    """PEP 249 has each driver's errors derive from one of these."""
    return any(
        cls.__name__ in ("DatabaseError", "InterfaceError")
        or (cls.__name__ == "Error" and _is_driver(cls.__module__.partition(".")[0]))
        for cls in type(error).__mro__
    )


def _is_driver(package: str) -> bool:
    return hasattr(sys.modules.get(package), "paramstyle")
