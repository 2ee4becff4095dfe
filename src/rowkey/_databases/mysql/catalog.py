"""Key columns in MySQL and MariaDB."""

import re

from rowkey._databases.catalog import Catalog, Generator
from rowkey._databases.counters import CounterTable, as_text


class MySQLCatalog(Catalog):
    def first_rows(self, count: int) -> str:
        return f"LIMIT {count:d}"

    def default_schema(self) -> str:
        return as_text(self.one("SELECT DATABASE()") or "")

    def _column_facts(self, facts: str, schema: str | None, table: str, column: str) -> str:
        schema = "DATABASE()" if schema is None else self.text(schema)
        return as_text(
            self.one(
                f"SELECT {facts} FROM information_schema.columns WHERE table_schema = {schema} "
                f"AND table_name = {self.text(table)} AND column_name = {self.text(column)}"
            )
            or ""
        )

    def may_read(self, home: CounterTable) -> bool:
        found = self._column_facts("privileges", home.raw_schema, home.raw_table, home.raw_value)
        return "select" in found

    def counters(self, home: CounterTable, names: list[str]) -> dict[str, int] | None:
        try:
            return super().counters(home, names)
        except Exception as error:  # Each ORM wraps the driver's in its own.
            if "Table definition has changed" not in str(error):
                raise
            return None  # The table is newer than the transaction's snapshot.

    def generator(self) -> Generator:
        extra = self._column_facts("extra", self.raw_schema, self.raw_table, self.raw_column)
        if "auto_increment" not in extra:
            return Generator(False, 0)
        # MySQL's information_schema may show a value that is a day old.
        following = re.search(r"(?m)^\)[^']* AUTO_INCREMENT=(\d+)", self._definition())
        return Generator(True, int(following[1]) - 1 if following else 0)

    def _definition(self) -> str:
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
        [definition] = re.findall(rf'(?mi)^  [`"]?{name}[`"]? (.*?),?$', self._definition())
        return str(definition)

    def _modify(self, definition: str) -> None:
        """The type stays, so the foreign keys that would forbid this stay valid."""
        checks = int(self.one("SELECT @@foreign_key_checks"))
        self.query("SET foreign_key_checks = 0")
        try:
            self.query(f"ALTER TABLE {self.table} MODIFY {self.column} {definition}")
        finally:
            self.query(f"SET foreign_key_checks = {checks:d}")
