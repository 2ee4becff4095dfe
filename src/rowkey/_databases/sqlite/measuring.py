"""Measuring in SQLite."""

import sqlite3
from collections.abc import Callable
from typing import Any, ClassVar

from rowkey._databases.measuring import Index, Target
from rowkey._databases.session import Session


class SQLiteTarget(Target):
    types: ClassVar = {None: "INTEGER", 8: "BIGINT", 16: "BLOB"}
    remarks = (
        "SQLite's identity column is the table itself, so its index size includes the rows.",
    )

    def open(self) -> Session:
        return Session(self._connect(), is_private=True)

    def prepare(self, rows: list[tuple[Any, ...]]) -> Callable[[], object]:
        if self.is_bytes:
            rows = [(key.bytes, number) for key, number in rows]
        statement = (
            f"INSERT INTO {self.table} ({self.columns}) VALUES ({','.join('?' * len(rows[0]))})"
        )

        def insert() -> None:
            with self.session.connection as connection:
                connection.executemany(statement, rows)

        return insert

    def traffic(self) -> None:
        return None

    def index(self, rows: int) -> Index:
        tree = f"sqlite_autoindex_{self.table}_1" if self.width else self.table
        try:
            [(size, unused)] = self.session.rows(
                f"SELECT sum(pgsize), sum(unused) FROM dbstat WHERE name = '{tree}'"
            )
        except sqlite3.OperationalError:  # Some builds leave dbstat out.
            return Index(None, None)
        return Index(size, 1 - unused / size)

    def cache_bytes(self) -> int:
        pages = self.one("PRAGMA cache_size")
        return int(-1024 * pages if pages < 0 else pages * self.one("PRAGMA page_size"))
