"""The SQL that mends an audit's findings in SQLite."""

from collections.abc import Sequence

from rowkey._databases.mending import Mender, index_name, listed, new_key_name, script
from rowkey._databases.schema import Column, Generator, Table
from rowkey._databases.sqlite import rebuilding
from rowkey._databases.surveying import Counter

COUNTERS_FILE = "rowkey_keys"
_WHOLE_FILE = "the whole file, against other writers, until it ends"


class SQLiteMender(Mender):
    def retype(
        self, columns: Sequence[Column], new_type: str, generators: Sequence[Generator] = ()
    ) -> str | None:
        return self._rebuilt(list(dict.fromkeys(column.table for column in columns)))

    def add_key(self, table: Table) -> str | None:
        return self._rebuilt([table])

    def add_index(self, columns: Sequence[Column]) -> str:
        return script(_WHOLE_FILE, [self._index(columns)])

    def _index(self, columns: Sequence[Column]) -> str:
        name = index_name(columns)
        return f"CREATE INDEX IF NOT EXISTS {name} ON {columns[0].table.sql} ({listed(columns)})"

    def _rebuilt(self, tables: list[Table]) -> str | None:
        """It mends all that is wrong with a table, or one finding's script would undo another's."""
        statements = []
        for table in tables:
            types = {
                column.name.lower(): parent.kind
                for key in table.foreign_keys
                for column, parent in zip(key.columns, key.parents, strict=True)
                if column.kind != parent.kind
            }
            key = "" if table.has_key else f"{new_key_name(table)} INTEGER PRIMARY KEY, "
            steps = rebuilding.statements(
                self.surveyor.rows,
                table.name,
                types,
                lambda body, key=key: _first(key, body),  # type: ignore[misc]
            )
            if steps is None:
                return None
            statements += steps + [
                self._index(each.columns) for each in table.unindexed_foreign_keys
            ]
        before = ["PRAGMA foreign_keys = OFF", "PRAGMA legacy_alter_table = ON", "BEGIN IMMEDIATE"]
        after = ["COMMIT", "PRAGMA legacy_alter_table = OFF"]
        note = "Stop at the first error, as `sqlite3 -bail` does: a later step drops the old table."
        return script(_WHOLE_FILE, [*before, *statements, *after], note) if tables else None

    def _raise_counter(self, counter: Counter, past: int) -> list[str]:
        statements = super()._raise_counter(counter, past)
        if not counter.table.startswith(f"{COUNTERS_FILE}."):
            return statements
        file = self.text(f"{self.surveyor.location}-keys")
        return [f"ATTACH {file} AS {COUNTERS_FILE}", *statements, f"DETACH {COUNTERS_FILE}"]


def _first(column: str, body: str) -> str:
    return body.replace("(", f"({column}", 1)
