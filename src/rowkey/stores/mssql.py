"""Counters in SQL Server. Written from its documentation: this has not run on a server."""

import inspect
from functools import partial
from typing import Any

from rowkey.errors import InvalidValueError, needs_extra
from rowkey.stores import url as urls
from rowkey.stores.connector import (
    CONNECT_TIMEOUT,
    LOCK_TIMEOUT,
    REPLY_TIMEOUT,
    Connector,
    require_version,
)
from rowkey.stores.dialect import Plain
from rowkey.stores.session import Session
from rowkey.stores.tls import Tls, take_demand

_OPTION_BITS = {"NOCOUNT": 512, "XACT_ABORT": 16_384}  # In @@OPTIONS.
_NUMBERS = ("timeout", "login_timeout", "arraysize", "packet_size")


class SQLServer(Plain):
    title = "SQL Server"
    quotes = ("[", "]")
    default_schema = "dbo"
    overflow_signs = ("Arithmetic overflow",)
    lasting_signs = ("Login failed", "permission", "Invalid column")
    clock = "DATEDIFF_BIG(millisecond, '19700101', SYSUTCDATETIME())"

    @staticmethod
    def connector(url: urls.ServerUrl) -> Connector:
        with needs_extra("mssql"):
            import pymssql
        require_version(
            "pymssql",
            (2, 6),
            "may ignore a demand for TLS, or apply our timeout to all connections",
        )
        if len(url.hosts) > 1:
            raise InvalidValueError("a SQL Server URL has one host: name the group's listener")
        arguments: dict[str, Any] = {
            "server": url.hosts[0].name,
            "port": url.hosts[0].port and str(url.hosts[0].port),
            "user": url.user,
            "password": url.password,
            "database": url.database,
            "login_timeout": CONNECT_TIMEOUT,
            "timeout": REPLY_TIMEOUT,
        }
        given = dict(url.options)
        encryption = _encryption(given)
        known = inspect.signature(pymssql.connect).parameters
        urls.require_known(given, known, "pymssql")
        for option, value in given.items():
            is_flag = isinstance(known[option].default, bool)
            read = urls.number if option in _NUMBERS else urls.flag if is_flag else None
            arguments[option] = read(option, value) if read else value
        return Connector(pymssql.connect, **arguments | encryption)

    def text(self, value: str) -> str:
        # Compared with nvarchar, a varchar key such as LinearKeyAllocator's may lose its index.
        if value.isascii():
            return f"CAST(0x{value.encode().hex()} AS VARCHAR(400))"
        return f"CAST(0x{value.encode('utf-16-le').hex()} AS NVARCHAR(400))"

    def prepare(self, session: Session) -> None:
        session.autocommit()
        if not session.is_private:
            [before] = session.rows("SELECT @@LOCK_TIMEOUT AS timeout, @@OPTIONS AS options")
            session.undo_with(partial(_set, session, *before))
        _set(session, LOCK_TIMEOUT * 1000, sum(_OPTION_BITS.values()))

    def is_in_default_schema(self, session: Session) -> bool:
        table = self.text(f"dbo.{self.quote(self.raw_table)}")
        return session.rows(f"SELECT OBJECT_ID({table}) AS id")[0][0] is not None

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
            f"AND c.name = {self.text(self.raw_value)}) AS column_type "
            f"FROM sys.tables AS t WHERE t.object_id = OBJECT_ID({self.text(self.table)})"
        )
        for memory_optimized, column_type in rows:
            if memory_optimized:
                raise self.unsafe("it is memory-optimized", "Use an ordinary table.")
            self.check_counter_column(column_type, f"ALTER COLUMN {self.value} BIGINT NOT NULL")
        return bool(rows)

    def durability_fault(self, session: Session) -> str | None:
        forced = session.rows(
            "SELECT 1 AS forced FROM sys.databases "
            "WHERE name = DB_NAME() AND delayed_durability_desc = 'FORCED'"
        )
        return "DELAYED_DURABILITY is FORCED; set it to ALLOWED or DISABLED" if forced else None

    def reserve(self, session: Session, name: str, count: int, floor: int) -> int:
        # Without HOLDLOCK, two first uses of a name both insert. A bare OUTPUT would send the row
        # before the commit, which can still fail. A literal name cannot conflict in collation.
        lowest, amount = f"CAST({floor:d} AS BIGINT)", f"CAST({count:d} AS BIGINT)"
        [(top,)] = session.rows(
            "DECLARE @reserved TABLE (highest BIGINT); "
            f"MERGE INTO {self.table} WITH (HOLDLOCK) AS t "
            f"USING (SELECT 1 AS one) AS s ON t.{self.name} = {self.text(name)} "
            f"WHEN MATCHED THEN UPDATE SET {self.value} = "
            f"CASE WHEN t.{self.value} > {lowest} THEN t.{self.value} ELSE {lowest} END + {amount} "
            f"WHEN NOT MATCHED THEN INSERT ({self.name}, {self.value}) "
            f"VALUES ({self.text(name)}, {lowest} + {amount}) "
            f"OUTPUT inserted.{self.value} INTO @reserved; "
            "SELECT highest FROM @reserved"
        )
        return int(top)

    def give_back(self, session: Session, name: str, expected: int, lowered: int) -> bool:
        statement = self.give_back_statement(name, expected, lowered)
        return bool(session.rows(f"{statement}; SELECT @@ROWCOUNT AS given")[0][0] == 1)


def _set(session: Session, lock_timeout: int, options: int) -> None:
    switches = (
        f"SET {name} {'ON' if options & bit else 'OFF'}" for name, bit in _OPTION_BITS.items()
    )
    session.run("; ".join([f"SET LOCK_TIMEOUT {lock_timeout:d}", *switches]))


def _encryption(options: dict[str, str]) -> dict[str, str]:
    """Take the options that speak of TLS, and return pymssql's."""
    trusted = options.pop("trustservercertificate", "no")
    if options.get("encrypt", "").lower() == "strict":
        del options["encrypt"]
        return {"encryption": "strict"}
    demand = take_demand(options)
    if demand is None or demand < Tls.REQUIRE:
        return {}
    if demand > Tls.REQUIRE and not urls.flag("TrustServerCertificate", trusted):
        raise InvalidValueError(
            "the URL wants the server's certificate checked, which pymssql does only with "
            "Encrypt=strict (Azure SQL, and SQL Server 2022 or later): use that, or pass a "
            "SqlStore with a connect function of your own"
        )
    return {"encryption": "require"}
