"""Counters in a SQLite file."""

from functools import partial

from rowkey.errors import StoreError
from rowkey.runtime import clock
from rowkey.stores.connector import LOCK_TIMEOUT, Connector
from rowkey.stores.dialect import Plain
from rowkey.stores.session import Session

_PRAGMAS = {
    "busy_timeout": LOCK_TIMEOUT * 1000,
    # FULL would not sync the folder, and a journal that came back would undo the commit.
    "synchronous": "EXTRA",
    # On macOS, a plain fsync does not reach the disk.
    "fullfsync": "ON",
    "checkpoint_fullfsync": "ON",
}


def connector(path: str) -> Connector:
    import sqlite3  # Now, since a signal handler could interrupt an import at the first key.

    return Connector(sqlite3.connect, database=path)


class SQLite(Plain):
    title = "SQLite"
    embedded = True
    overflow_signs = ("CHECK constraint failed",)
    lasting_signs = ("unable to open", "not a database", "readonly", "malformed", "no such")

    def text(self, value: str) -> str:
        return "'" + value.replace("'", "''") + "'"

    def prepare(self, session: Session) -> None:
        session.assign("row_factory", None)
        session.assign("isolation_level", None)
        if isinstance(getattr(session.connection, "autocommit", None), bool):
            session.autocommit()  # From Python 3.12, this overrides the isolation level.
        for pragma, value in _PRAGMAS.items():
            if not session.is_private:
                [(before,)] = session.rows(f"PRAGMA {pragma}")
                session.undo_with(partial(session.run, f"PRAGMA {pragma} = {before:d}"))
            session.run(f"PRAGMA {pragma} = {value}")

    def create_statement(self) -> str:
        # Past 2**63 the sum would turn into a REAL, and repeat for ever.
        return (
            f"CREATE TABLE IF NOT EXISTS {self.table} ({self.name} TEXT PRIMARY KEY, "
            f"{self.value} INTEGER NOT NULL CHECK (typeof({self.value}) = 'integer'))"
        )

    def check_table(self, session: Session) -> bool:
        columns = session.rows(
            f"SELECT lower(name), lower(type) FROM pragma_table_info({self.text(self.raw_table)})"
        )
        if columns:
            found = dict(columns).get(self.raw_value.lower())
            # Any type with INT in its name holds 64 bits.
            self.check_counter_column(
                "bigint" if found and "int" in found else found,
                "RENAME TO another name, and copy its rows into a table from `rowkey init`",
            )
        return bool(columns)

    def durability_fault(self, session: Session) -> str | None:
        if not session.rows("PRAGMA database_list")[0][2]:
            raise self.unsafe("each connection has a database of its own", "Connect to a file.")
        [(mode,)] = session.rows("PRAGMA journal_mode")
        return f"journal_mode is {mode}; leave it at DELETE" if mode in ("off", "memory") else None

    def reserve(self, session: Session, name: str, count: int, floor: int) -> int:
        with session.transaction("BEGIN IMMEDIATE"):
            session.run(
                f"INSERT INTO {self.table} ({self.name}, {self.value}) "
                f"VALUES ({self.text(name)}, {floor:d} + {count:d}) ON CONFLICT ({self.name}) "
                f"DO UPDATE SET {self.value} = max({self.value}, {floor:d}) + {count:d}"
            )
            [(top,)] = session.rows(
                f"SELECT {self.value} FROM {self.table} WHERE {self.name} = {self.text(name)}"
            )
            if not isinstance(top, int):  # In a table that was made without our check.
                raise StoreError(self.overflow_signs[0])
        return top

    def now_ms(self, session: Session) -> int:
        return clock.now_ms()
