"""SQL Server. Written from its documentation: this has not run on a server."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rowkey._databases.database import Database

if TYPE_CHECKING:
    from rowkey._databases.catalog import Catalog
    from rowkey._databases.connector import Connector
    from rowkey._databases.counters import CounterTable
    from rowkey._databases.session import Session
    from rowkey._databases.url import ServerUrl


class SQLServer(Database):
    title = "SQL Server"
    names = ("mssql", "microsoft")
    holds_counters = True
    quotes = ("[", "]")
    default_schema = "dbo"

    def text(self, value: str) -> str:
        # Compared with nvarchar, a varchar key such as LinearKeyAllocator's may lose its index.
        if value.isascii():
            return f"CAST(0x{value.encode().hex()} AS VARCHAR(400))"
        return f"CAST(0x{value.encode('utf-16-le').hex()} AS NVARCHAR(400))"

    def bytes_literal(self, value: bytes) -> str:
        return f"0x{value.hex()}"

    def uuid_type(self, in_guid_order: bool) -> str | None:
        return "uniqueidentifier" if in_guid_order else None

    def scatters_uuids(self, version: int | None) -> bool:
        return True

    def connector(self, url: ServerUrl) -> Connector:
        from rowkey._databases.mssql import client

        return client.connector(url)

    def prepare(self, session: Session) -> None:
        from rowkey._databases.mssql import client

        client.prepare(session)

    def counter_table(self) -> type[CounterTable]:
        from rowkey._databases.mssql.counters import SQLServerCounters

        return SQLServerCounters

    def catalog(self) -> type[Catalog]:
        from rowkey._databases.mssql.catalog import SQLServerCatalog

        return SQLServerCatalog


DATABASE = SQLServer()
