"""Key columns in SQLite.

An INTEGER PRIMARY KEY is the rowid, and so has a generator, with AUTOINCREMENT or without.
"""

import re
from collections.abc import Callable
from pathlib import Path

from rowkey._databases.catalog import Catalog, Generator
from rowkey._databases.sqlite import rebuilding
from rowkey.errors import InvalidValueError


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
        self._rebuild(new_type, str, new_value)

    def drop_generator(self) -> None:
        self._rebuild("BIGINT", lambda body: re.sub(r"(?i)\s+AUTOINCREMENT\b", "", body, count=1))
        self._require(not self.generator().is_active)

    def add_generator(self) -> None:
        key = rf"(?i)(PRIMARY\s+KEY(?:\s*\(\s*{rebuilding.NAME}(?=\s*\)))?)"
        self._rebuild("INTEGER", lambda body: re.sub(key, r"\1 AUTOINCREMENT", body, count=1))
        self._require(self.generator().is_active)

    def _rebuild(self, column_type: str, edit: Callable[[str], str], value: str = "") -> None:
        self._require(self.raw_schema in (None, "main"))
        if self.one("PRAGMA foreign_keys"):
            raise InvalidValueError(
                f"the table {self.table} must be rebuilt, and dropping it would delete the rows "
                "that refer to it: run this migration with PRAGMA foreign_keys = OFF"
            )
        self.lock_rows()  # It also makes the driver begin a transaction.
        name = self.raw_column.lower()
        values = {name: value} if value else {}
        steps = rebuilding.statements(self.query, self.raw_table, {name: column_type}, edit, values)
        self._require(bool(steps))
        was_legacy = self.one("PRAGMA legacy_alter_table")
        self.query("PRAGMA legacy_alter_table = ON")  # Else a view of the table stops the renaming.
        try:
            for statement in steps or ():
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
