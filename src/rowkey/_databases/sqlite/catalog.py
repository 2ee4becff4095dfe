"""Key columns in SQLite.

An INTEGER PRIMARY KEY is the rowid, and so has a generator, with AUTOINCREMENT or without.
"""

import re
from collections.abc import Callable
from pathlib import Path

from rowkey._databases.catalog import Catalog, Generator
from rowkey._databases.types import ColumnType
from rowkey.errors import InvalidValueError

_NAME = r"""(?:"(?:[^"]|"")*"|`[^`]*`|\[[^\]]*\]|'[^']*'|[^\s()]+)"""
_SCRATCH = '"rowkey_rebuilding"'


class SQLiteCatalog(Catalog):
    def highest_key(self) -> int | None:
        self.lock_rows()
        return super().highest_key()

    def lock_rows(self) -> None:
        """Take the write lock, so that no other writer's rows are missed."""
        self.query(f"UPDATE {self.table} SET {self.column} = {self.column} WHERE 0")

    def before_writing(self) -> None:
        self.query("PRAGMA incremental_vacuum(1)")  # It takes the lock, and at most frees a page.

    def _type_query(self) -> str:
        schema = self.text(self.raw_schema) if self.raw_schema else "NULL"
        return (
            "SELECT type, dflt_value IS NOT NULL OR (pk AND type = 'INTEGER' COLLATE NOCASE) "
            f"FROM pragma_table_info({self.text(self.raw_table)}, {schema}) "
            f"WHERE name = {self.text(self.raw_column)} COLLATE NOCASE"
        )

    def first_rows(self, count: int) -> str:
        return f"LIMIT {count:d}"

    def default_schema(self) -> str:
        return "main"

    def _own(self, name: str) -> str:
        """One of SQLite's tables, in our table's file."""
        return f"{self.database.quote(self.raw_schema or 'main')}.{name}"

    def generator(self) -> Generator:
        of_table = f"({self.text(self.raw_table)}, {self.text(self.raw_schema or 'main')})"
        # Every primary key but the rowid has an index.
        is_rowid = self.one(
            f"SELECT 1 FROM pragma_table_info{of_table} WHERE pk "
            f"AND name = {self.text(self.raw_column)} COLLATE NOCASE "
            f"AND NOT EXISTS (SELECT 1 FROM pragma_index_list{of_table} WHERE origin = 'pk')"
        )
        if not is_rowid:
            return Generator(False, 0)
        return Generator(True, self._remembered())

    def _remembered(self) -> int:
        """The highest key that AUTOINCREMENT has given in the table."""
        has_memory = self.one(
            f"SELECT 1 FROM {self._own('sqlite_master')} WHERE name = 'sqlite_sequence'"
        )
        last = has_memory and self.one(
            f"SELECT seq FROM {self._own('sqlite_sequence')} "
            f"WHERE name = {self.text(self.raw_table)} COLLATE NOCASE"
        )
        return last or 0

    def move_generator(self, past: int) -> None:
        if past > self._remembered():
            memory, table = self._own("sqlite_sequence"), self.text(self.raw_table)
            self.query(f"DELETE FROM {memory} WHERE name = {table}")
            self.query(f"INSERT INTO {memory} VALUES ({table}, {past:d})")

    def retype(self, new_type: str, new_value: str) -> None:
        """`new_value` is an expression of the old row."""
        highest = self._remembered()
        self._rebuild(new_type, lambda body: body, new_value)
        self.move_generator(highest)

    def drop_generator(self) -> None:
        self._rebuild("BIGINT", lambda body: re.sub(r"(?i)\s+AUTOINCREMENT\b", "", body, count=1))
        self._require(not self.generator().is_active)

    def add_generator(self) -> None:
        key = rf"(?i)(PRIMARY\s+KEY(?:\s*\(\s*{_NAME}(?=\s*\)))?)"
        self._rebuild("INTEGER", lambda body: re.sub(key, r"\1 AUTOINCREMENT", body, count=1))
        self._require(self.generator().is_active)

    def _rebuild(self, column_type: str, edit: Callable[[str], str], value: str = "") -> None:
        """From the table's own statement, so that nothing else about it changes."""
        self._require(self.raw_schema in (None, "main"))
        if self.one("PRAGMA foreign_keys"):
            raise InvalidValueError(
                f"the table {self.table} must be rebuilt, and dropping it would delete the rows "
                "that refer to it: run this migration with PRAGMA foreign_keys = OFF"
            )
        self.lock_rows()  # It also makes the driver begin a transaction.
        [(definition,), *dependents] = self.query(
            f"SELECT sql FROM sqlite_master WHERE tbl_name = {self.text(self.raw_table)} "
            "COLLATE NOCASE AND sql IS NOT NULL ORDER BY type <> 'table'"
        )
        body = re.sub(rf"(?i)^CREATE\s+TABLE\s+{_NAME}", "", definition)
        old_type = re.escape((self.column_type() or ColumnType("")).name)
        column = rf"""(?i)([(,]\s*["`\[']?{re.escape(self.raw_column)}["`\]']?\s+){old_type}"""
        body, found = re.subn(column, lambda name: name[1] + column_type, body, count=1)
        self._require(bool(found))
        rows = self.query(
            f"SELECT name, name = {self.text(self.raw_column)} COLLATE NOCASE "
            f"FROM pragma_table_info({self.text(self.raw_table)})"
        )
        names = {'"' + name.replace('"', '""') + '"': is_ours for name, is_ours in rows}
        columns = ", ".join(names)
        values = ", ".join((is_ours and value) or name for name, is_ours in names.items())
        was_legacy = self.one("PRAGMA legacy_alter_table")
        self.query("PRAGMA legacy_alter_table = ON")  # Else a view of the table stops the renaming.
        try:
            self.query(f"CREATE TABLE {_SCRATCH}{edit(body)}")
            self.query(f"INSERT INTO {_SCRATCH} ({columns}) SELECT {values} FROM {self.table}")
            self.query(f"DROP TABLE {self.table}")
            self.query(f"ALTER TABLE {_SCRATCH} RENAME TO {self.database.quote(self.raw_table)}")
            for (statement,) in dependents:
                self.query(statement)
        finally:
            self.query(f"PRAGMA legacy_alter_table = {was_legacy:d}")

    def _require(self, is_so: bool) -> None:
        if not is_so:
            raise InvalidValueError(
                f"rowkey cannot rebuild the table of {self.table}.{self.column}: copy the rows "
                "into a new table, and for an allocated key run `rowkey advance` past their highest"
            )

    def counter_file(self, location: str) -> Path | None:
        """In the application's own file, we would be locked out by its transaction."""
        file = self.query("PRAGMA database_list")[0][2]
        return Path(f"{file}-keys") if file and "vfs=memdb" not in location else None

    def is_shared_memory(self, location: str) -> bool:
        return "cache=shared" in location or "vfs=memdb" in location
