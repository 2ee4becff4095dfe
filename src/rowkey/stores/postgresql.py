"""Counters in PostgreSQL. Nothing outlives a transaction, so PgBouncer may stand in between."""

from collections.abc import Callable, Generator
from time import monotonic
from typing import Any

from rowkey.errors import StoreError, needs_extra
from rowkey.stores.dialect import CONNECT_TIMEOUT, LOCK_TIMEOUT, REPLY_TIMEOUT, Connector, Dialect
from rowkey.stores.session import Session
from rowkey.stores.url import ServerUrl

_CREATE_LOCK = int.from_bytes(b"rowkey")


class PostgreSQL(Dialect):
    title = "PostgreSQL"
    default_schema = "public"  # Under a tenant's search_path, a bare name makes a second table.
    overflow_signs = ("bigint out of range",)
    clock_query = "SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint"

    @staticmethod
    def connector(url: ServerUrl) -> Callable[[], Any]:
        with needs_extra("postgresql"):
            import psycopg  # noqa: F401
        arguments = {
            "host": url.host,
            "port": url.port,
            "user": url.user,
            "password": url.password,
            "dbname": url.database,
            "connect_timeout": CONNECT_TIMEOUT,
            "fallback_application_name": "rowkey",
        }
        return Connector(_connect, **arguments | url.options)

    def text(self, value: str) -> str:
        return f"convert_from(decode('{value.encode().hex()}', 'hex'), 'UTF8')"

    def prepare(self, session: Session) -> None:
        connection = session.connection
        connection.rollback()  # A caller's own set-up may have begun a transaction.
        session.autocommit()
        if not hasattr(connection, "add_notice_handler"):
            return
        # The rest is for psycopg 3.
        warnings, wait = session.warnings, connection.wait
        connection.prepare_threshold = None
        # libpq has no timeout for a server that is connected but silent.
        connection.wait = lambda exchange, *args, **options: wait(
            _with_deadline(exchange), *args, **options
        )
        connection.add_notice_handler(
            lambda notice: warnings.append(
                f"{notice.severity_nonlocalized}: {notice.message_primary}"
            )
        )

    def create_statement(self) -> str:
        return (
            f"CREATE TABLE IF NOT EXISTS {self.table} "
            f"({self.name} text PRIMARY KEY, {self.value} bigint NOT NULL)"
        )

    def create(self, session: Session) -> None:
        self._begin(session)
        # Without the lock, racing creations fail in spite of IF NOT EXISTS.
        session.run(f"SELECT pg_advisory_xact_lock({_CREATE_LOCK})")
        session.run(self.create_statement())
        session.run("COMMIT")

    def check_table(self, session: Session) -> bool:
        rows = session.rows(
            "SELECT relpersistence::text, relkind::text, (SELECT format_type(atttypid, NULL) "
            "FROM pg_attribute WHERE attrelid = c.oid "
            f"AND attname = {self.text(self.raw_value)}::name) "
            f"FROM pg_class c WHERE oid = to_regclass({self.text(self.table)})"
        )
        for persistence, kind, column_type in rows:
            if kind not in ("r", "p"):
                raise self.unsafe("it is a view or a foreign table", "Name the table itself.")
            if persistence != "p":
                raise self.unsafe(
                    "it is unlogged, so a crash empties it",
                    f"Run ALTER TABLE {self.table} SET LOGGED.",
                )
            self.check_counter_column(column_type, f"ALTER COLUMN {self.value} TYPE bigint")
        return bool(rows)

    def durability_fault(self, session: Session) -> str | None:
        [(fsync,)] = session.rows("SELECT current_setting('fsync')")
        return "fsync is off; turn it on" if fsync == "off" else None

    def reserve(self, session: Session, name: str, count: int, floor: int) -> int:
        self._begin(session)
        [(top,)] = session.rows(
            f"INSERT INTO {self.table} AS t ({self.name}, {self.value}) "
            f"VALUES ({self.text(name)}, {floor:d}::bigint + {count:d}) ON CONFLICT ({self.name}) "
            f"DO UPDATE SET {self.value} = GREATEST(t.{self.value}, {floor:d}) + {count:d} "
            f"RETURNING {self.value}"
        )
        self._commit(session)
        return int(top)

    def give_back(self, session: Session, name: str, expected: int, lowered: int) -> bool:
        self._begin(session)
        given = super().give_back(session, name, expected, lowered)
        session.run("COMMIT")
        return given

    def _begin(self, session: Session) -> None:
        # Under a stricter default level, racing reservations would fail.
        session.run("BEGIN ISOLATION LEVEL READ COMMITTED")
        session.run(
            f"SELECT set_config('lock_timeout', '{LOCK_TIMEOUT}s', true), "
            # A client that is paused here must not keep the row locked.
            f"set_config('idle_in_transaction_session_timeout', '{LOCK_TIMEOUT - 1}s', true), "
            "set_config('client_min_messages', 'warning', true), "
            "CASE WHEN current_setting('synchronous_commit') = 'off' "
            "THEN set_config('synchronous_commit', 'on', true) END"
        )

    def _commit(self, session: Session) -> None:
        # A cancelled wait for a synchronous standby reports success, with only a warning.
        warnings = getattr(session.connection, "notices", session.warnings)
        warnings.clear()
        session.run("COMMIT")
        if warnings:
            raise StoreError(f"the commit may not be durable: {warnings[0]}")


def _connect(**arguments: Any) -> Any:
    import psycopg

    return psycopg.connect(**arguments)


def _with_deadline(exchange: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    """psycopg resumes an exchange ten times a second, whether or not the socket is ready."""
    deadline = monotonic() + REPLY_TIMEOUT
    try:
        wanted = next(exchange)
        while (ready := (yield wanted)) or monotonic() < deadline:
            wanted = exchange.send(ready)
    except StopIteration as finished:
        return finished.value
    raise TimeoutError(f"the server did not answer within {REPLY_TIMEOUT} seconds")
