"""Connections of our own, outside the application's pool but with its driver and settings."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from sqlalchemy import Engine, util

from rowkey.errors import UnsafeStoreError
from rowkey.runtime.background import Workers
from rowkey.runtime.fork import PerProcess
from rowkey.stores.dialect import REPLY_TIMEOUT

_workers = PerProcess(Workers)
_await = getattr(util, "await_", None) or util.await_only  # Renamed in SQLAlchemy 2.1.


def wait_off_the_loop(job: Callable[[], Any]) -> Any:
    """From the greenlet in which an async session runs its synchronous code."""
    return _await(asyncio.wrap_future(_workers.get().submit(job)))


def own_connection(engine: Engine, applications: Any) -> Any:
    """`applications` is a driver's connection that the application is using."""
    connect = partial(_detached, engine, applications)
    return _AsyncDriver(connect) if engine.dialect.is_async else connect()[0]


def _detached(engine: Engine, applications: Any) -> tuple[Any, Any]:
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
        if hasattr(driver, "add_log_listener"):  # asyncpg
            driver.add_log_listener(lambda _, notice: self.notices.append(str(notice)))
        elif hasattr(driver, "add_notice_handler"):  # psycopg
            driver.add_notice_handler(lambda notice: self.notices.append(notice.message_primary))
            driver.prepare_threshold = None

    def _run(self, job: Callable[[], Any]) -> Any:
        call = asyncio.wait_for(util.greenlet_spawn(job), REPLY_TIMEOUT)
        return self._loop.run_until_complete(call)

    def autocommit(self, on: bool) -> None:
        self._run(lambda: setattr(self._connection, "autocommit", on))

    def rollback(self) -> None:
        self._run(self._connection.rollback)

    def cursor(self) -> "_AsyncDriver":
        return self

    def execute(self, statement: str) -> None:
        def execute() -> None:
            cursor = self._connection.cursor()
            cursor.execute(statement)
            self._rows = cursor.fetchall() if cursor.description else []
            self.rowcount = cursor.rowcount
            self.lastrowid = getattr(cursor, "lastrowid", None)

        self._run(execute)

    def fetchall(self) -> Any:
        return self._rows

    def close(self) -> None:
        try:
            self._run(self._connection.close)
        finally:
            self._loop.close()
