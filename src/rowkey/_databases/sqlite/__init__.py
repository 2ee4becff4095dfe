"""SQLite."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rowkey._databases.database import Database

if TYPE_CHECKING:
    from rowkey._databases.catalog import Catalog
    from rowkey._databases.connector import Connector
    from rowkey._databases.counters import CounterTable
    from rowkey._databases.measuring import Target
    from rowkey._databases.rewriting import Rewriter
    from rowkey._databases.session import Session
    from rowkey._databases.surveying import Surveyor


class SQLite(Database):
    title = "SQLite"
    names = ("sqlite",)
    holds_counters = embedded = True
    bytes_type = "blob"
    narrow_key_type = "bigint"

    def file_connector(self, path: str) -> Connector:
        from rowkey._databases.sqlite import client

        return client.connector(path)

    def prepare(self, session: Session) -> None:
        from rowkey._databases.sqlite import client

        client.prepare(session)

    def counter_table(self) -> type[CounterTable]:
        from rowkey._databases.sqlite.counters import SQLiteCounters

        return SQLiteCounters

    def catalog(self) -> type[Catalog]:
        from rowkey._databases.sqlite.catalog import SQLiteCatalog

        return SQLiteCatalog

    def rewriter(self) -> type[Rewriter]:
        from rowkey._databases.sqlite.rewriting import SQLiteRewriter

        return SQLiteRewriter

    def surveyor(self) -> type[Surveyor]:
        from rowkey._databases.sqlite.surveying import SQLiteSurveyor

        return SQLiteSurveyor

    def measurer(self) -> type[Target]:
        from rowkey._databases.sqlite.measuring import SQLiteTarget

        return SQLiteTarget


DATABASE = SQLite()
