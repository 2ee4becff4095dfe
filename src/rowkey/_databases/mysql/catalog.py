"""Key columns in MySQL and MariaDB."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from rowkey._databases.catalog import Catalog, Generator
from rowkey._databases.counters import CounterTable, as_text

_TYPE = re.compile(
    r"^\w+(?:\([\d,]+\))?(?: unsigned)?(?: zerofill)?(?: CHARACTER SET \w+)?(?: COLLATE \w+)?"
)


class MySQLCatalog(Catalog):
    def first_rows(self, count: int) -> str:
        return f"LIMIT {count:d}"

    def default_schema(self) -> str:
        return as_text(self.one("SELECT DATABASE()") or "")

    def _about(self, schema: str | None, table: str, what: str = "columns") -> str:
        schema = "DATABASE()" if schema is None else self.text(schema)
        return (
            f"FROM information_schema.{what} WHERE table_schema = {schema} "
            f"AND table_name = {self.text(table)}"
        )

    def _column_facts(self, facts: str, schema: str | None, table: str, column: str) -> str:
        return f"SELECT {facts} {self._about(schema, table)} AND column_name = {self.text(column)}"

    def _type_query(self) -> str:
        # MariaDB shows "NULL" where MySQL has NULL.
        facts = (
            "column_type, coalesce(column_default, 'NULL') <> 'NULL' OR extra = 'auto_increment'"
        )
        return self._column_facts(facts, self.raw_schema, self.raw_table, self.raw_column)

    def table_collation(self) -> str:
        about = self._about(self.raw_schema, self.raw_table, "tables")
        return as_text(self.one(f"SELECT table_collation {about}"))

    def self_updating_columns(self) -> list[str]:
        """Quoted. An UPDATE that does not set them gives them the time."""
        about = self._about(self.raw_schema, self.raw_table)
        rows = self.query(f"SELECT column_name {about} AND INSTR(LOWER(extra), 'on update')")
        return [self.database.dotted(as_text(name)) for (name,) in rows]

    def may_read(self, home: CounterTable) -> bool:
        found = self._column_facts("privileges", home.raw_schema, home.raw_table, home.raw_value)
        return "select" in as_text(self.one(found) or "")

    def counters(self, home: CounterTable, names: list[str]) -> dict[str, int] | None:
        try:
            return super().counters(home, names)
        except Exception as error:  # Each ORM wraps the driver's in its own.
            if "Table definition has changed" not in str(error):
                raise
            return None  # The table is newer than the transaction's snapshot.

    def generator(self) -> Generator:
        extra = self._column_facts("extra", self.raw_schema, self.raw_table, self.raw_column)
        if "auto_increment" not in as_text(self.one(extra) or ""):
            return Generator(False, 0)
        # MySQL's information_schema may show a value that is a day old.
        following = re.search(r"(?m)^\)[^']* AUTO_INCREMENT=(\d+)", self.definition())
        return Generator(True, int(following[1]) - 1 if following else 0)

    def definition(self) -> str:
        return as_text(self.query(f"SHOW CREATE TABLE {self.table}")[0][1])

    def drop_generator(self) -> None:
        self._modify(self._column_definition().replace(" AUTO_INCREMENT", "", 1))

    def add_generator(self) -> None:
        self._modify(f"{self._column_definition()} AUTO_INCREMENT")

    def move_generator(self, past: int) -> None:
        if past > self.generator().last:
            self.query(f"ALTER TABLE {self.table} AUTO_INCREMENT = {past + 1:d}")

    def _column_definition(self) -> str:
        name = re.escape(self.raw_column.replace("`", "``"))
        [definition] = re.findall(rf'(?mi)^  [`"]?{name}[`"]? (.*?),?$', self.definition())
        return str(definition)

    def full_type(self) -> str:
        """With its character set and collation."""
        return str(_TYPE.findall(self._column_definition())[0])

    def retype(self, new_type: str) -> None:
        self._run_unchecked(self.retyping(new_type))

    def retyping(self, new_type: str) -> str:
        """A statement, after which all else about the column is as it was."""
        return self._modifying(new_type + self._column_definition().removeprefix(self.full_type()))

    def without_foreign_key(self, name: str) -> tuple[str, str]:
        """The statements that drop one of the table's, and that add it again."""
        escaped = re.escape(name.replace("`", "``"))
        [(clause, quoted)] = re.findall(
            rf'(?m)^  (CONSTRAINT ([`"]?{escaped}[`"]?) FOREIGN .*?),?$', self.definition()
        )
        alter = f"ALTER TABLE {self.table}"
        return f"{alter} DROP FOREIGN KEY {quoted}", f"{alter} ADD {clause}"

    def _modifying(self, definition: str) -> str:
        return f"ALTER TABLE {self.table} MODIFY {self.column} {definition}"

    def _modify(self, definition: str) -> None:
        self._run_unchecked(self._modifying(definition))

    def _run_unchecked(self, statement: str) -> None:
        """Foreign keys would forbid a change even where the type stays."""
        with self.setting("foreign_key_checks", 0):
            self.query(statement)

    @contextmanager
    def setting(self, name: str, value: int) -> Iterator[None]:
        before = int(self.one(f"SELECT @@{name}"))
        self.query(f"SET {name} = {value:d}")
        try:
            yield
        finally:
            self.query(f"SET {name} = {before:d}")
