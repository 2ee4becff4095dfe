"""A store on any SQL database: connecting, checking, retrying and reporting."""

import os
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from time import monotonic, sleep
from typing import Any, TypedDict, TypeVar, Unpack

from rowkey.errors import (
    ExhaustedError,
    InvalidValueError,
    RowkeyError,
    StoreError,
    UnsafeStoreError,
)
from rowkey.runtime import background, checks
from rowkey.runtime.fork import PerProcess
from rowkey.stores.dialect import DEFAULT_TABLE, LOCK_TIMEOUT, Dialect
from rowkey.stores.idle import IdleSessions
from rowkey.stores.mssql import SQLServer
from rowkey.stores.mysql import MySQL
from rowkey.stores.postgresql import PostgreSQL
from rowkey.stores.session import Session
from rowkey.stores.sqlite import SQLite
from rowkey.stores.url import without_passwords

Result = TypeVar("Result")

DIALECTS: dict[str, type[Dialect]] = {
    "sqlite": SQLite,
    "postgresql": PostgreSQL,
    "postgres": PostgreSQL,
    "mysql": MySQL,
    "mariadb": MySQL,
    "mssql": SQLServer,
}
tables_in_use = {DEFAULT_TABLE}
"""So that migration tools can leave them alone."""

_WAIVER = "ROWKEY_ALLOW_NON_DURABLE"
_PAUSES_BEFORE_RETRIES = (0.0, 0.1, 0.3)
_NO_RETRY_AFTER = LOCK_TIMEOUT + 1


class TableOptions(TypedDict, total=False):
    table: str
    schema: str | None
    name_column: str
    value_column: str
    allow_non_durable: bool


def dialect_named(name: str) -> type[Dialect]:
    if name not in DIALECTS:
        raise InvalidValueError(
            f"{checks.quote(name)} is not a database that rowkey knows: use {', '.join(DIALECTS)}"
        )
    return DIALECTS[name]


class SqlStore:
    """Counters in a table, reached through `connect`.

    `connect` returns a new DB-API connection each time, never one from the application's pool.
    `label` says in errors where the database is.
    """

    def __init__(
        self,
        dialect: str,
        connect: Callable[[], Any],
        *,
        label: str = "",
        **options: Unpack[TableOptions],
    ) -> None:
        if not callable(connect):
            raise checks.wrong_type("connect", "a callable that opens a connection", connect)
        if unknown := options.keys() - TableOptions.__optional_keys__:
            raise InvalidValueError(
                f"unknown option {min(unknown)!r}: use {', '.join(TableOptions.__annotations__)}"
            )
        self._rebuild = partial(SqlStore, dialect, connect, label=label, **options)
        self.dialect = dialect_named(dialect)(
            options.get("table", DEFAULT_TABLE),
            options.get("schema"),
            options.get("name_column", "name"),
            options.get("value_column", "next_max"),
        )
        tables_in_use.add(self.dialect.raw_table)
        self.connect = connect
        self.where = f"{self.dialect.title} at {label}" if label else self.dialect.title
        self._allow_non_durable = options.get("allow_non_durable", False)
        self._idle = PerProcess(IdleSessions)

    def reserve(self, name: str, count: int, floor: int) -> int:
        # A retry only leaves a gap, even if the first try did commit.
        return self._call(
            f"reserve keys for {name!r}",
            lambda session: self.dialect.reserve(self._checked(session), name, count, floor),
        )

    def give_back(self, name: str, expected: int, lowered: int) -> bool:
        return self._call(
            f"give back keys of {name!r}",
            lambda session: self.dialect.give_back(session, name, expected, lowered),
            pauses=(),
        )

    def counters(self) -> dict[str, int]:
        return self._call(
            "read the counters",
            lambda session: (
                self.dialect.counters(session) if self.dialect.check_table(session) else {}
            ),
        )

    def initialize(self) -> None:
        self.close()  # A connection that was kept has been checked, and would not be again.
        self._call("make the counter table", self._checked)

    def now_ms(self) -> int:
        return self._call("read the clock", self.dialect.now_ms)

    def close(self) -> None:
        self._idle.get().close()

    def _checked(self, session: Session) -> Session:
        """Make sure, once for each connection, that the table is there and safe."""
        if session.checked:
            return session
        fault = self.dialect.durability_fault(session)
        if fault and not (self._allow_non_durable or os.environ.get(_WAIVER) == "1"):
            raise UnsafeStoreError(
                f"{self.where} could repeat keys after a crash, since its commits are not "
                f"durable: {fault}. For a test server, pass allow_non_durable=True or set "
                f"{_WAIVER}=1."
            )
        # Creating comes second, so that a role without that right can work.
        if not self.dialect.check_table(session):
            try:
                self.dialect.create(session)
            except Exception as error:
                raise StoreError(
                    f"the table {self.dialect.table} is missing, and could not be made (an owner "
                    f"can run `rowkey init`): {error}"
                ) from None
            self.dialect.check_table(session)
        session.checked = True
        return session

    def _call(
        self,
        purpose: str,
        work: Callable[[Session], Result],
        pauses: tuple[float, ...] = _PAUSES_BEFORE_RETRIES,
    ) -> Result:
        started = monotonic()
        for pause in (*pauses, None):
            try:
                with background.undisturbed() if self.dialect.embedded else nullcontext():
                    return self._attempt(work)
            except Exception as error:
                if isinstance(error, RowkeyError) and type(error) is not StoreError:
                    raise
                # Only the text is kept: a driver's exception may hold the password.
                cause = without_passwords(" ".join(str(error).split())) or type(error).__name__
            if any(sign in cause for sign in self.dialect.overflow_signs):
                raise ExhaustedError(f"cannot {purpose}: its 64-bit counter is exhausted")
            self.close()  # What broke this connection has likely broken the idle ones.
            if pause is None or monotonic() - started > _NO_RETRY_AFTER:
                break
            sleep(pause)
        raise StoreError(f"cannot {purpose} in {self.where}: {cause}")

    def _attempt(self, work: Callable[[Session], Result]) -> Result:
        idle = self._idle.get()
        kept = idle.take()
        session = kept or Session(self.connect())
        try:
            if kept is None:
                self.dialect.prepare(session)
            result = work(session)
        except BaseException:
            session.close()
            raise
        if self.dialect.embedded:
            session.close()  # Opening a file is cheap, and SQLite forbids carrying it over a fork.
        else:
            idle.put(session)
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return self._rebuild, ()

    def __repr__(self) -> str:
        return f"<SqlStore {self.dialect.table} in {self.where}>"
