"""Counters in SQL Server. Written from its documentation: this has not run on a server."""

from rowkey._databases.counters import PlainTable
from rowkey._databases.session import Session


class SQLServerCounters(PlainTable):
    overflow_signs = ("Arithmetic overflow",)
    lasting_signs = ("Login failed", "permission", "Invalid column")
    clock = "DATEDIFF_BIG(millisecond, '19700101', SYSUTCDATETIME())"

    def is_in_default_schema(self, session: Session) -> bool:
        table = f"'dbo.' + QUOTENAME({self.text(self.raw_table)})"
        return session.rows(f"SELECT OBJECT_ID({table}) AS id")[0][0] is not None

    def create_statement(self) -> str:
        return (
            f"IF OBJECT_ID({self.text(self.table)}) IS NULL CREATE TABLE {self.table} "
            f"({self.name} NVARCHAR(255) COLLATE Latin1_General_100_BIN2 NOT NULL PRIMARY KEY, "
            f"{self.value} BIGINT NOT NULL)"
        )

    def may_create(self, session: Session) -> bool:
        query = "SELECT HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'CREATE TABLE') AS may"
        return bool(session.rows(query)[0][0])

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
