"""The SQL that mends an audit's findings in MySQL and MariaDB."""

from collections.abc import Sequence

from rowkey._databases.mending import Mender, index_name, listed, new_key_name, script
from rowkey._databases.mysql.catalog import MySQLCatalog
from rowkey._databases.schema import Column, Generator, Table

_COPIES = "each table is copied, and stops writes but not reads meanwhile"


class MySQLMender(Mender):
    def _catalog(self, column: Column) -> MySQLCatalog:
        surveyor = self.surveyor
        return MySQLCatalog(surveyor.database, surveyor.rows, column.table.sql, column.sql)

    def widest_integer(self, key: Column) -> str:
        return "bigint unsigned" if key.limits and key.limits.start == 0 else "bigint"

    def retype(
        self, columns: Sequence[Column], new_type: str, generators: Sequence[Generator] = ()
    ) -> str:
        statements = [f"ALTER SEQUENCE {each.sql} NO MAXVALUE" for each in generators]
        if not columns:
            return script("the sequence, for a moment", statements)
        changed, drops, adds = set(columns), [], []
        for table in dict.fromkeys(column.table for column in columns):
            for key in table.foreign_keys:
                if changed & {*key.columns}:
                    drop, add = self._catalog(key.columns[0]).without_foreign_key(key.name)
                    drops.append(drop)
                    adds.append(add)
        changes = [self._catalog(column).retyping(new_type) for column in columns]
        note = "It cannot be rolled back. If a change fails, still add the foreign keys again."
        return script(_COPIES, [*drops, *changes, *adds, *statements], *[note] * bool(drops))

    def add_index(self, columns: Sequence[Column]) -> str:
        statement = (
            f"CREATE INDEX {index_name(columns)} ON {columns[0].table.sql} ({listed(columns)})"
        )
        return script("only for a moment at the start and the end", [statement])

    def add_key(self, table: Table) -> str:
        """A table has one AUTO_INCREMENT at most, and its key holds what it is partitioned by."""
        own = [each for each in table.columns.values() if each.generator and not each.generator.sql]
        name = own[0].sql if own else new_key_name(table)
        key = ", ".join(dict.fromkeys([name, *(each.sql for each in table.partitioned_by if each)]))
        column = "" if own else f"ADD {name} bigint NOT NULL AUTO_INCREMENT, "
        return script(_COPIES, [f"ALTER TABLE {table.sql} {column}ADD PRIMARY KEY ({key})"])

    def advance(self, generator: Generator, past: int) -> str:
        return script("none that stops a writer", [f"SELECT SETVAL({generator.sql}, {past:d})"])

    def grant(self, what: Table | Generator | str) -> str:
        [(user,)] = self.surveyor.rows("SELECT CURRENT_USER()")
        role = "@".join(map(self.surveyor.quote, user.rsplit("@", 1)))
        if isinstance(what, str):
            return script("none", [f"GRANT SELECT ON {self._schema(what)}.* TO {role}"])
        return script("none", [f"GRANT SELECT ON {what.sql} TO {role}"])

    def _schema(self, name: str) -> str:
        """In a grant, these two are wildcards."""
        return (
            name
            if name == "*"
            else self.surveyor.quote(name.replace("_", r"\_").replace("%", r"\%"))
        )
