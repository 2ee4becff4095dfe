"""MySQL, MariaDB, and the servers that speak their protocol."""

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
    from rowkey._databases.url import ServerUrl


class MySQL(Database):
    title = "MySQL"
    names = ("mysql", "mariadb", "mysql2")
    holds_counters = True
    quotes = ("`", "`")
    binds_uuids = False

    def text(self, value: str) -> str:
        return f"_utf8mb4 X'{value.encode().hex()}'"

    def scatters_uuids(self, version: int | None) -> bool:
        """MariaDB reorders the groups of versions 1 to 5, and its older releases those of all."""
        return version is not None and version <= 5

    def connector(self, url: ServerUrl) -> Connector:
        from rowkey._databases.mysql import client

        return client.connector(url)

    def prepare(self, session: Session) -> None:
        from rowkey._databases.mysql import client

        client.prepare(session, self.text)

    def counter_table(self) -> type[CounterTable]:
        from rowkey._databases.mysql.counters import MySQLCounters

        return MySQLCounters

    def rewriter(self) -> type[Rewriter]:
        from rowkey._databases.mysql.rewriting import MySQLRewriter

        return MySQLRewriter

    def surveyor(self) -> type[Surveyor]:
        from rowkey._databases.mysql.surveying import MySQLSurveyor

        return MySQLSurveyor

    def measurer(self) -> type[Target]:
        from rowkey._databases.mysql.measuring import MySQLTarget

        return MySQLTarget

    def catalog(self) -> type[Catalog]:
        from rowkey._databases.mysql.catalog import MySQLCatalog

        return MySQLCatalog


DATABASE = MySQL()
