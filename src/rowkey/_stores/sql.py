"""A store on any SQL database: connecting, checking, retrying and reporting."""

import os
import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from time import monotonic, sleep
from typing import Any, TypedDict, TypeVar, Unpack

from rowkey._databases import for_counters
from rowkey._databases.connector import LOCK_TIMEOUT, Connector
from rowkey._databases.counters import (
    ACCEPTED_TABLE,
    DEFAULT_TABLE,
    LEASES,
    NOTES,
    PlainTable,
    ReplicatedTable,
)
from rowkey._databases.session import Session, require_drivers_error
from rowkey._runtime import background, checks, log, passwords
from rowkey._runtime.fork import PerProcess
from rowkey._runtime.reentry import Guard
from rowkey._stores.idle import IdleSessions
from rowkey._stores.lineage import Lineage
from rowkey.errors import ExhaustedError, InvalidValueError, StoreError, UnsafeStoreError

Result = TypeVar("Result")

tables_in_use = {DEFAULT_TABLE, ACCEPTED_TABLE}
"""So that migration tools can leave them alone."""

_WAIVER = "ROWKEY_ALLOW_NON_DURABLE"
_SCHEMA = "ROWKEY_SCHEMA"
_NO_RETRY_AFTER = LOCK_TIMEOUT + 1
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.05, 1.0
_MOST_TRIES = 100  # Libraries that freeze time freeze `monotonic` too.
# Two stores may be one file, whose lock the interrupted call holds.
_embedded_guard = Guard()


class TableOptions(TypedDict, total=False):
    table: str
    schema: str | None
    name_column: str
    value_column: str
    allow_non_durable: bool


class SqlStore:
    """A `Store` in a table, reached through `connect`.

    `dialect` is `sqlite`, `postgresql`, `mysql`, `mariadb` or `mssql`. `connect` returns a DB-API
    connection that nobody else uses until we close it. `label` says in errors where the database
    is. The options are `Allocator`'s.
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
        self._database = database = for_counters(dialect)
        self._schema_is_set_outside = False
        if database.default_schema and options.get("schema") is None and os.environ.get(_SCHEMA):
            options["schema"], self._schema_is_set_outside = os.environ[_SCHEMA], True
        self._rebuild = partial(SqlStore, dialect, connect, label=label, **options)
        self._table = database.counter_table()(
            database,
            options.get("table", DEFAULT_TABLE),
            options.get("schema"),
            options.get("name_column", "name"),
            options.get("value_column", "next_max"),
        )
        tables_in_use.add(self._table.raw_table)
        self.connect = connect
        self._where = f"{database.title} at {passwords.masked(label)}" if label else database.title
        self._file = label if database.embedded and isinstance(connect, Connector) else None
        self._allow_non_durable = options.get("allow_non_durable", False)
        self._idle = PerProcess(IdleSessions)
        self._guard = _embedded_guard if database.embedded else Guard()
        self._lineage = (
            Lineage(self._table, self._where) if isinstance(self._table, ReplicatedTable) else None
        )

    def reserve(self, name: str, count: int, floor: int) -> int:
        """Set the counter to `max(counter, floor) + count`, and return it."""
        reserver = self._lineage or self._table
        assert isinstance(reserver, Lineage | PlainTable)
        purpose = f"reserve keys for {checks.quote(name)}"

        def reserve(session: Session) -> int:
            return reserver.reserve(self._checked(session), name, count, floor)

        def reserve_unless_too_new(session: Session) -> int | None:
            self._checked(session)
            # A lease would end while it waited.
            must_wait = self._table.too_new_for() and not name.startswith(LEASES)
            return None if must_wait else reserve(session)

        # A retry only leaves a gap, even if the first try did commit.
        if (top := self._call(purpose, reserve_unless_too_new)) is None:
            sleep(self._table.too_new_for())  # With no connection, which others may need.
            top = self._call(purpose, reserve)
        return top

    def give_back(self, name: str, expected: int, lowered: int) -> bool:
        """Set the counter to `lowered` if it still is `expected`, and say whether it was."""
        return self._call(
            f"give back keys of {name!r}",
            lambda session: self._table.give_back(session, name, expected, lowered),
            tries=1,
        )

    def counters(self) -> dict[str, int]:
        """Every counter, by name."""
        rows = self._call(
            "read the counters",
            lambda session: self._table.rows(session) if self._has_table(session) else {},
        )
        return {name: value for name, value in rows.items() if not name.startswith(NOTES)}

    def initialize(self) -> None:
        """Make the table if there is none, and record the server's lineage in it."""

        def initialize(session: Session) -> None:
            self._checked(session)
            if self._lineage:
                self._lineage.settle(session)

        self.close()  # A connection that was kept has been checked, and would not be again.
        self._call("make the counter table", initialize)

    def now_ms(self) -> int:
        """The server's clock, in milliseconds since 1970."""
        return self._call("read the clock", self._table.now_ms)

    def close(self) -> None:
        """Close idle connections. A later call may open new ones."""
        self._idle.get().close()

    def _declare_32_bits(self, name: str) -> None:
        """Have later reservations record that this counter has little room to jump in."""
        if self._lineage:
            self._lineage.narrow.add(name)

    def _changed_at_ms(self) -> int:
        """When the server's lineage last changed, as of our last reservation; else 0."""
        return self._lineage.changed_at_ms if self._lineage else 0

    def _on_one_connection(self, job: Callable[[], Result]) -> Result:
        """Let the calls that `job` makes share a connection."""
        return self._idle.get().keep_during(job)

    def _has_table(self, session: Session) -> bool:
        return session.checked or self._table.check_table(session)

    def _checked(self, session: Session) -> Session:
        """Make sure, once for each connection, that the table is there and safe."""
        if session.checked:
            return session
        self._require_durable(session)
        # Creating comes second, so that a role without that right can work.
        if not self._table.check_table(session):
            self._create(session)
            self._table.check_table(session)
        session.checked = True
        return session

    def _require_durable(self, session: Session) -> None:
        fault = self._table.durability_fault(session)
        if fault and not (self._allow_non_durable or os.environ.get(_WAIVER) == "1"):
            raise UnsafeStoreError(
                f"{self._where} could repeat keys after a crash, since its commits are not "
                f"durable: {fault}. For a test server, pass allow_non_durable=True or set "
                f"{_WAIVER}=1."
            )

    def _create(self, session: Session) -> None:
        table, default, earlier = self._table, self._database.default_schema, sys.exception()
        if self._schema_is_set_outside and table.is_in_default_schema(session):
            raise table.unsafe(
                f"{_SCHEMA} names its schema, but the counters are in {default}",
                "Stop the writers, and move that table to the new schema.",
            )
        try:
            session.run(table.create_statement())
        except Exception as error:  # If another process made it first, the next try finds it.
            require_drivers_error(error, earlier)
            raise self._cannot_create(str(error)) from None

    def _cannot_create(self, cause: str) -> StoreError:
        has_schemas = self._database.default_schema is not None
        elsewhere = f", or {_SCHEMA} can name another schema" if has_schemas else ""
        return StoreError(
            f"the table {self._table.table} is missing, and could not be made (an owner can run "
            f"`rowkey init`, or the output of `rowkey init --sql`{elsewhere}): {cause}"
        )

    def _examine(self) -> None:
        """Raise what the first reservation would, and make nothing."""

        def examine(session: Session) -> None:
            self._require_durable(session)
            if self._table.check_table(session):
                self._table.try_rights(session)
            elif not self._table.may_create(session):
                raise self._cannot_create("this role may not create it")

        if self._file is None or os.path.exists(self._file):
            purpose = f"use {self._table.table}, which needs GRANT SELECT, INSERT, UPDATE,"
            self._call(purpose, examine, tries=1)
        elif not os.access(os.path.dirname(self._file), os.W_OK):
            raise self._cannot_create(
                f"{self._file} is in no folder that this process may write to"
            )

    def _call(
        self, purpose: str, work: Callable[[Session], Result], tries: int = _MOST_TRIES
    ) -> Result:
        return self._guard.run(partial(self._retry, purpose, work, tries))

    def _retry(self, purpose: str, work: Callable[[Session], Result], tries: int) -> Result:
        deadline, earlier, cause = monotonic() + _NO_RETRY_AFTER, sys.exception(), ""
        for failures in range(tries):
            try:
                with background.undisturbed() if self._database.embedded else nullcontext():
                    result = self._attempt(work)
            except Exception as error:
                require_drivers_error(error, earlier)
                # Only the text is kept: a driver's exception may hold the password.
                cause = passwords.without_passwords(" ".join(str(error).split()))
                cause = cause or type(error).__name__
            else:
                if failures:
                    log.warning(
                        "it took %d tries to %s in %s: %s",
                        failures + 1,
                        purpose,
                        self._where,
                        cause,
                    )
                return result
            if any(sign in cause for sign in self._table.overflow_signs):
                raise ExhaustedError(f"cannot {purpose}: its 64-bit counter is exhausted")
            self.close()  # What broke this connection has likely broken the idle ones.
            if self._lineage:
                self._lineage.forget_marks()
            is_lasting = failures and any(sign in cause for sign in self._table.lasting_signs)
            if is_lasting or failures + 1 == tries or (left := deadline - monotonic()) <= 0:
                break
            log.info("trying again to %s in %s: %s", purpose, self._where, cause)
            sleep(min(_pause(failures), left))
        raise StoreError(f"cannot {purpose} in {self._where}: {cause}")

    def _attempt(self, work: Callable[[Session], Result]) -> Result:
        idle = self._idle.get()
        kept = idle.take()
        session = kept or Session(self.connect(), isinstance(self.connect, Connector))
        try:
            if kept is None:
                self._database.prepare(session)
            result = work(session)
        except BaseException:
            session.close()
            raise
        if self._database.embedded:
            session.close()  # Opening a file is cheap, and SQLite forbids carrying it over a fork.
        else:
            idle.put(session)
        return result

    def __reduce__(self) -> tuple[object, ...]:
        return self._rebuild, ()

    def __repr__(self) -> str:
        return f"<SqlStore {self._table.table} in {self._where}>"


def _pause(failures: int) -> float:
    """Of a random length, so that processes that failed together do not try again together."""
    longest = min(_SHORTEST_PAUSE * 2.0**failures, _LONGEST_PAUSE) if failures else 0
    return longest * os.urandom(1)[0] / 255
