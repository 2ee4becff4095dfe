"""PostgreSQL, and the services that run it."""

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


class PostgreSQL(Database):
    title = "PostgreSQL"
    names = ("postgresql", "postgres", "postgis")
    holds_counters = has_sequences = True
    default_schema = "public"  # Under a tenant's search_path, a bare name makes a second table.

    def text(self, value: str) -> str:
        if value.isascii() and value.strip('"').isidentifier():  # It needs no escape of any kind.
            return f"'{value}'::text"
        return f"convert_from(decode('{value.encode().hex()}', 'hex'), 'UTF8')"

    def uuid_type(self, in_guid_order: bool) -> str:
        return "uuid"

    def connector(self, url: ServerUrl) -> Connector:
        from rowkey._databases.postgresql import client

        return client.connector(url)

    def prepare(self, session: Session) -> None:
        from rowkey._databases.postgresql import client

        client.prepare(session)

    def counter_table(self) -> type[CounterTable]:
        from rowkey._databases.postgresql.counters import PostgreSQLCounters

        return PostgreSQLCounters

    def rewriter(self) -> type[Rewriter]:
        from rowkey._databases.postgresql.rewriting import PostgreSQLRewriter

        return PostgreSQLRewriter

    def surveyor(self) -> type[Surveyor]:
        from rowkey._databases.postgresql.surveying import PostgreSQLSurveyor

        return PostgreSQLSurveyor

    def measurer(self) -> type[Target]:
        from rowkey._databases.postgresql.measuring import PostgreSQLTarget

        return PostgreSQLTarget

    def catalog(self) -> type[Catalog]:
        from rowkey._databases.postgresql.catalog import PostgreSQLCatalog

        return PostgreSQLCatalog


DATABASE = PostgreSQL()
