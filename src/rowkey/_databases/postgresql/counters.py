"""Counters in PostgreSQL. Nothing outlives a transaction, so PgBouncer may stand in between.

A reservation is one message. The server commits it without hearing from the client again, so a
client that stalls holds no lock.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rowkey._databases.connector import LOCK_TIMEOUT
from rowkey._databases.counters import Move, ReplicatedTable, Survey
from rowkey._databases.postgresql import client
from rowkey._databases.session import Session
from rowkey.errors import StoreError

SYNCHRONOUS = (
    "CASE WHEN current_setting('synchronous_commit') = 'off' "
    "THEN set_config('synchronous_commit', 'on', true) END"
)
"""An expression that makes this transaction's commit wait for the disk."""
_SETTINGS = (
    f"SELECT set_config('lock_timeout', '{LOCK_TIMEOUT}s', true) AS lock_timeout, "
    "set_config('client_min_messages', 'warning', true) AS messages, "
    f"{SYNCHRONOUS} AS durability"
)
# Under a stricter default level, racing reservations would fail. A statement's own settings come
# too late for that, and for the lock on the whole table.
_PRELUDE = (
    f"SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '{LOCK_TIMEOUT}s'; "
)
# A hosted service may withhold any of these.
_SERVER_MARKS = {
    "system": "(SELECT system_identifier::text FROM pg_control_system())",
    # Neon keeps one timeline, and names each branch or restore in a setting.
    "timeline": "(SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8) "
    "|| coalesce(current_setting('neon.timeline_id', true), ''))",
}


class PostgreSQLCounters(ReplicatedTable):
    overflow_signs = ("bigint out of range",)
    lasting_signs = (
        "permission denied",
        "authentication failed",
        "password supplied",
        "pg_hba.conf",
        "does not exist",
        "does not support SSL",
        "certificate",
    )
    clock = "(extract(epoch FROM clock_timestamp()) * 1000)::bigint"

    def create_statement(self) -> str:
        """Default privileges would let other roles, even anonymous ones, lower the counters."""
        body = (
            "DECLARE holder text; BEGIN "
            f"IF to_regclass({self.text(self.table)}) IS NULL THEN "
            f"CREATE TABLE {self.table} "
            f"({self.name} text PRIMARY KEY, {self.value} bigint NOT NULL); "
            "FOR holder IN SELECT DISTINCT "
            "CASE WHEN grantee = 0 THEN 'PUBLIC' ELSE grantee::regrole::text END "
            f"FROM pg_class, aclexplode(relacl) WHERE oid = to_regclass({self.text(self.table)}) "
            "AND grantee <> relowner LOOP "
            f"EXECUTE 'REVOKE ALL ON ' || {self.text(self.table)} || ' FROM ' || holder; "
            "END LOOP; END IF; END"
        )
        tag = "$rowkey$"
        while tag[:-1] in body:
            tag = f"{tag[:-1]}_$"
        return f"DO {tag} {body} {tag}"

    def is_in_default_schema(self, session: Session) -> bool:
        rows = session.rows(
            "SELECT 1 AS found FROM pg_tables WHERE schemaname = 'public' "
            f"AND tablename = {self.text(self.raw_table)}"
        )
        return bool(rows)

    def may_create(self, session: Session) -> bool:
        rows = session.rows(
            "SELECT 1 AS may FROM pg_namespace WHERE has_schema_privilege(oid, 'CREATE') "
            f"AND nspname = {self.text(self.raw_schema or '')}::name"
        )
        return bool(rows)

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
        [(fsync, safekeepers, is_standby)] = session.rows(
            "SELECT current_setting('fsync') AS fsync, "
            "current_setting('neon.safekeepers', true) AS safekeepers, pg_is_in_recovery()"
        )
        if is_standby:  # It has no timeline to show, and might be promoted just after we asked.
            raise StoreError("the server is a read-only standby")
        # Neon commits to its safekeepers, and not to the local disk.
        return "fsync is off; turn it on" if fsync == "off" and not safekeepers else None

    def marks(self, session: Session) -> dict[str, str]:
        # A restored dump is a new table. Unlike its file, its OID outlasts VACUUM FULL.
        table = (
            f"(SELECT oid::text || '/' || to_regclass({self.text(self.table)})::oid::text "
            "FROM pg_database WHERE datname = current_database())"
        )
        marks = _SERVER_MARKS
        if not _can_read(session, *marks.values()):
            marks = {name: mark for name, mark in marks.items() if _can_read(session, mark)}
        return marks | {"table": table}

    @contextmanager
    def transaction(self, session: Session) -> Iterator[None]:
        with session.transaction("BEGIN ISOLATION LEVEL READ COMMITTED"):
            session.run(
                # A client that is paused here must not keep the rows locked.
                f"{_SETTINGS}, set_config('idle_in_transaction_session_timeout', "
                f"'{LOCK_TIMEOUT - 1}s', true) AS stall"
            )
            yield

    def rows_to_settle(self, session: Session) -> dict[str, int]:
        return self.rows(session)

    def move(self, session: Session, moves: list[Move]) -> None:
        session.run(self._upsert(moves, ""))

    def move_and_survey(
        self, session: Session, moves: list[Move], marks: dict[str, str], names: list[str]
    ) -> tuple[int, Survey | None]:
        notes = "".join(f" AND {self.name} <> {self.text(move.name)}" for move in moves[:-1])
        top = f"(SELECT {self.value} FROM rowkey_moved WHERE true{notes})"
        rows = self._commit(
            session,
            f"rowkey_moved AS ({self._upsert(moves, ', rowkey_settings')} "
            f"RETURNING {self.name}, {self.value}) {self.survey_query(marks, names, top)}",
        )
        return (int(rows[0][-1]) if rows else 0), self.read_survey(rows, marks)

    def _upsert(self, moves: list[Move], joined: str) -> str:
        rows = ", ".join(
            f"({self.text(move.name)}, {move.first:d}::bigint + {move.count:d})" for move in moves
        )
        moved = self.moved_value(moves, f"t.{self.name}", f"t.{self.value}")
        return (
            f"INSERT INTO {self.table} AS t ({self.name}, {self.value}) "
            f"SELECT made.* FROM (VALUES {rows}) AS made{joined} "
            f"ON CONFLICT ({self.name}) DO UPDATE SET {self.value} = {moved}"
        )

    def give_back(self, session: Session, name: str, expected: int, lowered: int) -> bool:
        given = (
            f"{self.give_back_statement(name, expected, lowered)} "
            "AND EXISTS (SELECT FROM rowkey_settings) RETURNING 1 AS given"
        )
        return bool(self._commit(session, f"rowkey_given AS ({given}) TABLE rowkey_given"))

    def _commit(self, session: Session, rest: str) -> list[Any]:
        """Run one statement as a durable transaction. `rest` follows its first WITH query."""
        prelude = _PRELUDE if client.takes_scripts(session.connection) else ""
        notices = getattr(session.connection, "notices", session.notices)
        notices.clear()
        rows = session.rows(f"{prelude}WITH rowkey_settings AS ({_SETTINGS}), {rest}")
        session.connection.commit()  # It sends nothing, unless a proxy kept autocommit off.
        # A cancelled wait for a synchronous standby reports success, with only a warning.
        if notices:
            raise StoreError(f"the commit may not be durable: {notices[0]}")
        return rows


def _can_read(session: Session, *marks: str) -> bool:
    query = "SELECT " + ", ".join(f"{mark} AS mark{at}" for at, mark in enumerate(marks))
    if not (worked := session.succeeds(query)):
        session.connection.rollback()
    return worked
