"""Converting key columns in PostgreSQL: one rewrite for each, which fires no trigger."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rowkey._databases.catalog import Catalog
from rowkey._databases.rewriting import NEW, Mention, Rewriter
from rowkey._databases.types import ColumnType, Form

# Row security may have hidden a value from us, and the rewrite must then fail.
_LOOK_UP = f"""CREATE OR REPLACE FUNCTION pg_temp.rowkey_stored(was text) RETURNS text
    LANGUAGE plpgsql STABLE STRICT AS $$ DECLARE stored text; BEGIN
    SELECT rowkey_stored INTO stored FROM pg_temp.{NEW} WHERE rowkey_was = was COLLATE "default";
    IF NOT FOUND THEN RAISE 'row security hides some keys from this role'; END IF;
    RETURN stored; END $$"""


class PostgreSQLRewriter(Rewriter):
    can_convert = has_transactional_ddl = True
    drop_temporary = "DROP TABLE IF EXISTS pg_temp."

    def _place(self, column: Catalog) -> tuple[int, int]:
        [(table, number)] = self.query(
            "SELECT attrelid::bigint, attnum FROM pg_attribute "
            f"WHERE attrelid = to_regclass({column.text(column.table)}) "
            f"AND attname = {column.text(column.raw_column)}::name"
        )
        return table, number

    identity = _place

    def _foreign_keys(self, column: Catalog) -> str:
        """Those at either end of which it is, as `k`. A partition's copies follow their parent."""
        table, number = self._place(column)
        return (
            "pg_constraint k, unnest(conkey, confkey) AS pair (child, parent) "
            f"WHERE contype = 'f' AND conparentid = 0 AND ({table:d}::oid, {number:d}) "
            "IN ((conrelid, child), (confrelid, parent))"
        )

    def linked(self, column: Catalog) -> list[Catalog]:
        rows = self.query(
            "SELECT nspname::text, relname::text, attname::text FROM pg_attribute "
            "JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace "
            f"JOIN (SELECT conrelid, child, confrelid, parent FROM {self._foreign_keys(column)}) "
            "AS ends ON (attrelid, attnum) IN ((conrelid, child), (confrelid, parent))"
        )
        return [self.column(*names) for names in rows]

    @contextmanager
    def locked(self, columns: Sequence[Catalog]) -> Iterator[None]:
        self.query(f"LOCK TABLE {', '.join(column.table for column in columns)}")
        yield

    def run_deferred_checks(self) -> None:
        self.query("SET CONSTRAINTS ALL IMMEDIATE")
        self.query("SET CONSTRAINTS ALL DEFERRED")

    def as_text(self, column: Catalog) -> str:
        return f'{column.column}::text COLLATE "default"'

    def change(
        self, columns: Sequence[Catalog], new_type: str, mentions: Sequence[Mention]
    ) -> None:
        self.run_deferred_checks()
        foreign_keys = {
            (table, name): definition
            for column in columns
            for table, name, definition in self.query(
                "SELECT conrelid::regclass::text, quote_ident(conname), "
                f"pg_get_constraintdef(k.oid) FROM {self._foreign_keys(column)}"
            )
        }
        for table, name in foreign_keys:
            self.query(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
        self.query(_LOOK_UP)
        for column in columns:
            if ColumnType(new_type).form is not Form.TEXT:
                self._drop_pattern_indexes(column)
            self.query(
                f"ALTER TABLE {column.table} ALTER {column.column} TYPE {new_type} "
                f"USING pg_temp.rowkey_stored({column.column}::text)::{new_type}"
            )
        for (table, name), definition in foreign_keys.items():
            self.query(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")
        for statement in self.updates_of(mentions):
            self.query(statement)
        self.run_deferred_checks()

    def _drop_pattern_indexes(self, column: Catalog) -> None:
        """Django adds one to a text key, for LIKE."""
        table, number = self._place(column)
        for (index,) in self.query(
            "SELECT indexrelid::regclass::text FROM pg_index JOIN pg_opclass o "
            f"ON o.oid = indclass[0] WHERE indrelid = {table:d} AND indkey[0] = {number:d} "
            "AND indnatts = 1 AND NOT indisunique AND opcname ~ '_pattern_ops$'"
        ):
            self.query(f"DROP INDEX {index}")
