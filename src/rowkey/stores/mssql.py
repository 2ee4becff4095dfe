"""Counters in SQL Server. Written from its documentation: this has not run on a server."""

from collections.abc import Callable
from typing import Any

from rowkey.errors import needs_extra
from rowkey.stores.dialect import (
    CONNECT_TIMEOUT,
    LOCK_TIMEOUT,
    REPLY_TIMEOUT,
    Connector,
    Dialect,
    keyword_options,
)
from rowkey.stores.session import Session
from rowkey.stores.url import ServerUrl


class SQLServer(Dialect):
    title = "SQL Server"
    quotes = ("[", "]")
    default_schema = "dbo"
    overflow_signs = ("Arithmetic overflow",)
    clock_query = "SELECT DATEDIFF_BIG(millisecond, '19700101', SYSUTCDATETIME())"

    @staticmethod
    def connector(url: ServerUrl) -> Callable[[], Any]:
        with needs_extra("mssql"):
            import pymssql
        arguments = {
            "server": url.host,
            "port": url.port and str(url.port),
            "user": url.user,
            "password": url.password,
            "database": url.database,
            "login_timeout": CONNECT_TIMEOUT,
            "timeout": REPLY_TIMEOUT,
        }
        return Connector(pymssql.connect, **arguments | keyword_options(url))

    def text(self, value: str) -> str:
        # Compared with nvarchar, a varchar key such as LinearKeyAllocator's may lose its index.
        if value.isascii():
            return f"CAST(0x{value.encode().hex()} AS VARCHAR(400))"
        return f"CAST(0x{value.encode('utf-16-le').hex()} AS NVARCHAR(400))"

    def prepare(self, session: Session) -> None:
        session.autocommit()
        session.run(f"SET LOCK_TIMEOUT {LOCK_TIMEOUT * 1000}")
        session.run("SET XACT_ABORT ON")

    def create_statement(self) -> str:
        return (
            f"IF OBJECT_ID({self.text(self.table)}) IS NULL CREATE TABLE {self.table} "
            f"({self.name} NVARCHAR(255) COLLATE Latin1_General_100_BIN2 NOT NULL PRIMARY KEY, "
            f"{self.value} BIGINT NOT NULL)"
        )

    def check_table(self, session: Session) -> bool:
        rows = session.rows(
            "SELECT t.is_memory_optimized, (SELECT TYPE_NAME(c.system_type_id) "
            "FROM sys.columns AS c WHERE c.object_id = t.object_id "
            f"AND c.name = {self.text(self.raw_value)}) "
            f"FROM sys.tables AS t WHERE t.object_id = OBJECT_ID({self.text(self.table)})"
        )
        for memory_optimized, column_type in rows:
            if memory_optimized:
                raise self.unsafe("it is memory-optimized", "Use an ordinary table.")
            self.check_counter_column(column_type, f"ALTER COLUMN {self.value} BIGINT NOT NULL")
        return bool(rows)

    def durability_fault(self, session: Session) -> str | None:
        forced = session.rows(
            "SELECT 1 FROM sys.databases "
            "WHERE name = DB_NAME() AND delayed_durability_desc = 'FORCED'"
        )
        return "DELAYED_DURABILITY is FORCED; set it to ALLOWED or DISABLED" if forced else None

    def reserve(self, session: Session, name: str, count: int, floor: int) -> int:
        # Without HOLDLOCK, two first uses of a name both insert. Fetching every row also reads
        # the end of the statement, where a failed commit is reported.
        [(top,)] = session.rows(
            f"MERGE INTO {self.table} WITH (HOLDLOCK) AS t "
            f"USING (SELECT {self.text(name)} AS wanted, CAST({floor:d} AS BIGINT) AS lowest, "
            f"CAST({count:d} AS BIGINT) AS amount) AS s ON t.{self.name} = s.wanted "
            f"WHEN MATCHED THEN UPDATE SET {self.value} = "
            f"CASE WHEN t.{self.value} > s.lowest THEN t.{self.value} ELSE s.lowest END + s.amount "
            f"WHEN NOT MATCHED THEN INSERT ({self.name}, {self.value}) "
            f"VALUES (s.wanted, s.lowest + s.amount) OUTPUT inserted.{self.value};"
        )
        return int(top)
