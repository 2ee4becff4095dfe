"""Converting key columns in MySQL and MariaDB, where no change of a table can be rolled back.

So the columns are first widened to hold either spelling, and their values change in one
transaction. If anything up to there fails, each step is undone.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from rowkey._databases.catalog import Catalog
from rowkey._databases.counters import as_text
from rowkey._databases.mysql.catalog import MySQLCatalog
from rowkey._databases.rewriting import Mention, Rewriter
from rowkey._databases.types import ColumnType, Form

_WIDE = "varbinary(255)"
_UUID_TEXT = "char(36)"  # MariaDB's UUID goes to and from binary as 16 bytes, and not as its text.


class MySQLRewriter(Rewriter):
    can_convert = True
    text_type = stored_type = _WIDE
    unless_there = "ON DUPLICATE KEY UPDATE rowkey_is_key = rowkey_is_key"
    drop_temporary = "DROP TEMPORARY TABLE IF EXISTS "

    def _foreign_keys(self, column: Catalog) -> list[tuple[str, Catalog, Catalog]]:
        """Those at either end of which it is: the name, the child's column and the parent's."""
        schema = column.text(column.raw_schema) if column.raw_schema else "DATABASE()"
        own = f"({schema}, {column.text(column.raw_table)}, {column.text(column.raw_column)})"
        child = "table_schema, table_name, column_name"
        parent = "referenced_table_schema, referenced_table_name, referenced_column_name"
        rows = self.query(
            f"SELECT constraint_name, {child}, {parent} FROM information_schema.key_column_usage "
            f"WHERE referenced_table_name IS NOT NULL AND (({child}) = {own} OR ({parent}) = {own})"
        )
        return [(as_text(row[0]), self.column(*row[1:4]), self.column(*row[4:])) for row in rows]

    def linked(self, column: Catalog) -> list[Catalog]:
        return [end for _, *ends in self._foreign_keys(column) for end in ends]

    @contextmanager
    def locked(self, columns: Sequence[Catalog]) -> Iterator[None]:
        tables = {
            (each.schema_if_default() or each.raw_schema, each.raw_table): each for each in columns
        }
        self.query(f"LOCK TABLES {', '.join(f'{each.table} WRITE' for each in tables.values())}")
        try:
            yield
        finally:
            self.query("UNLOCK TABLES")

    def as_text(self, column: Catalog) -> str:
        real = column.column_type()
        if real and real.form is Form.BYTES:
            return f"CAST(HEX({column.column}) AS BINARY)"
        return f"CAST(LEFT(CAST({column.column} AS CHAR), 255) AS BINARY)"

    def change(
        self, columns: Sequence[Catalog], new_type: str, mentions: Sequence[Mention]
    ) -> None:
        ours = [each for each in columns if isinstance(each, MySQLCatalog)]
        updates = [self.update(each, "rowkey_stored", "TRUE") for each in ours]
        updates += self.updates_of(mentions)
        is_text = ColumnType(new_type).form in (Form.TEXT, Form.HEX)
        if is_text and "COLLATE" not in new_type.upper():  # Both ends of a foreign key need one.
            new_type += f" COLLATE {ours[0].table_collation()}"
        with ours[0].setting("foreign_key_checks", 0), self._without_foreign_keys(ours):
            with ExitStack() as undo:
                for column in ours:
                    undo.callback(self._retype, column, old_type := column.full_type())
                    if ColumnType(old_type).form is Form.UUID:
                        column.retype(_UUID_TEXT)
                    column.retype(_WIDE)
                self._all_or_none(ours[0], updates)
                undo.pop_all()
            for column in ours:
                self._retype(column, new_type)

    def _retype(self, column: MySQLCatalog, new_type: str) -> None:
        if ColumnType(new_type).form is Form.UUID:
            column.retype(_UUID_TEXT)
        column.retype(new_type)

    def update(self, column: Catalog, which: str, condition: str, also: str = "") -> str:
        assert isinstance(column, MySQLCatalog)
        kept = "".join(f", {name} = {name}" for name in column.self_updating_columns())
        return super().update(column, which, condition, also + kept)

    def _all_or_none(self, column: MySQLCatalog, statements: list[str]) -> None:
        with column.setting("autocommit", 0):  # START TRANSACTION would unlock the tables.
            try:
                for statement in statements:
                    self.query(statement)
            except BaseException:
                self.query("ROLLBACK")
                raise
            self.query("COMMIT")

    @contextmanager
    def _without_foreign_keys(self, columns: Sequence[Catalog]) -> Iterator[None]:
        found = {
            (child.table, name): child
            for column in columns
            for name, child, _ in self._foreign_keys(column)
        }
        with ExitStack() as restore:
            for (_, name), child in found.items():
                assert isinstance(child, MySQLCatalog)
                drop, add = child.without_foreign_key(name)
                self.query(drop)
                restore.callback(self.query, add)
            yield
