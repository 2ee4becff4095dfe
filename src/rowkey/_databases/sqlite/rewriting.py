"""Converting key columns in SQLite, by rebuilding their tables."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rowkey._databases.catalog import Catalog
from rowkey._databases.rewriting import Mention, Rewriter
from rowkey._databases.sqlite.catalog import SQLiteCatalog


class SQLiteRewriter(Rewriter):
    can_convert = has_transactional_ddl = True
    stored_type = "blob"  # It leaves each value as it is.
    drop_temporary = "DROP TABLE IF EXISTS temp."

    def linked(self, column: Catalog) -> list[Catalog]:
        # A foreign key that names no column is to the parent's primary key.
        rows = self.query(
            'SELECT t.name, k."from", k."table", coalesce(k."to", (SELECT name '
            'FROM pragma_table_info(k."table") WHERE pk = k.seq + 1)) FROM sqlite_master t, '
            "pragma_foreign_key_list(t.name) k WHERE t.type = 'table'"
        )
        own = self.identity(column)
        pairs = [(self.column(*row[:2]), self.column(*row[2:])) for row in rows if row[3]]
        return [end for pair in pairs if own in map(self.identity, pair) for end in pair]

    @contextmanager
    def locked(self, columns: Sequence[Catalog]) -> Iterator[None]:
        columns[0].lock_rows()
        yield

    def as_text(self, column: Catalog) -> str:
        name = column.column
        return f"CASE typeof({name}) WHEN 'blob' THEN hex({name}) ELSE CAST({name} AS text) END"

    def change(
        self, columns: Sequence[Catalog], new_type: str, mentions: Sequence[Mention]
    ) -> None:
        self.query("SAVEPOINT rowkey")
        try:
            for column in columns:
                assert isinstance(column, SQLiteCatalog)
                column.retype(new_type, self.new_value(column))
            for statement in self.updates_of(mentions):
                self.query(statement)
        except BaseException:
            self.query("ROLLBACK TO rowkey")
            raise
        finally:
            self.query("RELEASE rowkey")
