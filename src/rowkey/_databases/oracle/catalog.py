"""Key columns in Oracle. Written from its documentation: this has not run on a server."""

from rowkey._databases.catalog import Catalog


class OracleCatalog(Catalog):
    def _type_query(self) -> str:
        return (
            "SELECT data_type || '(' || data_length || ')', 0 FROM user_tab_columns "
            f"WHERE UPPER(table_name) = UPPER({self.text(self.raw_table)}) "
            f"AND UPPER(column_name) = UPPER({self.text(self.raw_column)})"
        )
