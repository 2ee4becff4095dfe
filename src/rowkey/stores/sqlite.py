"""Counters in a SQLite file."""

from typing import Any

from rowkey.runtime import clock
from rowkey.stores.dialect import LOCK_TIMEOUT, Dialect
from rowkey.stores.session import Session


def connect(path: str) -> Any:
    import sqlite3

    return sqlite3.connect(path)


class SQLite(Dialect):
    title = "SQLite"
    embedded = True
    overflow_signs = ("CHECK constraint failed",)

    def text(self, value: str) -> str:
        return "'" + value.replace("'", "''") + "'"

    def prepare(self, session: Session) -> None:
        session.connection.isolation_level = None
        session.run(f"PRAGMA busy_timeout = {LOCK_TIMEOUT * 1000}")
        # FULL would not sync the folder, and a journal that came back would undo the commit.
        session.run("PRAGMA synchronous = EXTRA")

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
        session.run("BEGIN IMMEDIATE")
        session.run(
            f"INSERT INTO {self.table} ({self.name}, {self.value}) "
            f"VALUES ({self.text(name)}, {floor:d} + {count:d}) ON CONFLICT ({self.name}) "
            f"DO UPDATE SET {self.value} = max({self.value}, {floor:d}) + {count:d}"
        )
        [(top,)] = session.rows(
            f"SELECT {self.value} FROM {self.table} WHERE {self.name} = {self.text(name)}"
        )
        if not isinstance(top, int):  # In a table that was made without our check.
            raise OverflowError(self.overflow_signs[0])
        session.run("COMMIT")
        return top

    def now_ms(self, session: Session) -> int:
        return clock.now_ms()
