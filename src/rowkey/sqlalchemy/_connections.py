"""Connections of our own, outside the application's pool but with its driver and settings."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any, TypeVar

from sqlalchemy import Engine

from rowkey._databases.connector import REPLY_TIMEOUT
from rowkey._databases.postgresql.client import listen
from rowkey._runtime.fork import PerProcess
from rowkey._runtime.workers import Workers
from rowkey.errors import RowkeyError, StoreError, UnsafeStoreError
from rowkey.sqlalchemy import _compat

Result = TypeVar("Result")

_workers = PerProcess(Workers)


def wait_off_the_loop(job: Callable[[], Result]) -> Result:
    """From the greenlet in which an async session runs its synchronous code."""
    return _compat.await_in_greenlet(asyncio.wrap_future(_workers.get().submit(job)))


def own_connection(engine: Engine, applications: object) -> Any:
    """`applications` is a driver's connection that the application is using."""
    connect = partial(_detached, engine, applications)
    return _AsyncDriver(connect) if engine.dialect.is_async else connect()[0]


def _detached(engine: Engine, applications: object) -> tuple[Any, Any]:
    """The DB-API connection and the driver's own. A twin of the pool runs its connect events."""
    pooled = engine.pool.recreate().connect()
    connection, driver = pooled.dbapi_connection, pooled.driver_connection
    pooled.detach()
    if driver is applications:
        raise UnsafeStoreError(
            "the engine's creator returns the application's own connection, whose rollback "
            "would undo a reservation: pass an Allocator to the key column"
        )
    return connection, driver


class _AsyncDriver:
    """An async driver's connection as a blocking one, on an event loop of its own."""

    def __init__(self, connect: Callable[[], Any]) -> None:
        self._loop = asyncio.new_event_loop()
        self.notices: list[str] = []
        try:
            self._connection, driver = self._run(connect)
        except BaseException:
            self._loop.close()
            raise
        self._undo = ExitStack()
        listen(driver, self.notices, self._undo.callback)

    def _run(self, job: Callable[[], Result]) -> Result:
        call = asyncio.wait_for(_compat.in_greenlet(job), REPLY_TIMEOUT)
        try:
            return self._loop.run_until_complete(call)
        except RowkeyError:
            raise
        except Exception as error:  # Async drivers' errors follow no standard.
            raise StoreError(str(error) or type(error).__name__) from error

    @property
    def autocommit(self) -> bool:
        return bool(self._connection.autocommit)

    @autocommit.setter
    def autocommit(self, on: bool) -> None:
        self._run(lambda: setattr(self._connection, "autocommit", on))

    def commit(self) -> None:
        self._run(self._connection.commit)

    def rollback(self) -> None:
        self._run(self._connection.rollback)

    def cursor(self) -> "_Cursor":
        return _Cursor(self._connection, self._run)

    def close(self) -> None:
        try:
            self._undo.close()
            self._run(self._connection.close)
        finally:
            self._loop.close()


class _Cursor:
    """Reads a statement's whole result at once, in one run of the loop."""

    def __init__(self, connection: Any, run: Callable[[Callable[[], None]], object]) -> None:
        self._connection, self._run = connection, run

    def execute(self, statement: str) -> None:
        def execute() -> None:
            cursor = self._connection.cursor()
            cursor.execute(statement)
            self.description = cursor.description
            self._rows = cursor.fetchall() if self.description else []
            self.rowcount = cursor.rowcount
            self.lastrowid = getattr(cursor, "lastrowid", None)

        self._run(execute)

    def fetchall(self) -> Any:
        return self._rows

    def close(self) -> None:
        self._rows = []
