"""Key columns in SQL Server. Written from its documentation: this has not run on a server."""

from rowkey._databases.catalog import Catalog, Generator
from rowkey._databases.counters import CounterTable


class SQLServerCatalog(Catalog):
    def default_schema(self) -> str:
        return str(self.one("SELECT SCHEMA_NAME()"))

    def may_read(self, home: CounterTable) -> bool:
        table = self.text(home.table)
        return bool(self.one(f"SELECT HAS_PERMS_BY_NAME({table}, 'OBJECT', 'SELECT')"))

    def any_row(self) -> str:
        return f"ORDER BY (SELECT NULL) {self.first_rows(1)}"

    def _type_query(self) -> str:
        return (
            "SELECT CONCAT(TYPE_NAME(system_type_id), '(', "
            "COLUMNPROPERTY(object_id, name, 'Precision'), ')') AS type_name, "
            "default_object_id AS has_default FROM sys.columns "
            f"WHERE object_id = OBJECT_ID({self.text(self.table)}) "
            f"AND name = {self.text(self.raw_column)}"
        )

    def generator(self) -> Generator:
        rows = self.query(
            "SELECT CAST(last_value AS BIGINT) FROM sys.identity_columns "
            f"WHERE object_id = OBJECT_ID({self.text(self.table)}) "
            f"AND name = {self.text(self.raw_column)}"
        )
        return Generator(bool(rows), rows[0][0] or 0 if rows else 0)
