"""Change the type and every value of some key columns, on the application's connection.

The new values are worked out in Python, into a temporary table, before anything changes. So a value
that cannot be converted stops nothing half way.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import ClassVar, NamedTuple

from rowkey._databases.catalog import Catalog, Query
from rowkey._databases.counters import as_text
from rowkey._databases.database import Database
from rowkey.errors import ColumnTypeError

_PAGE = 5_000
OLD, NEW = "rowkey_old", "rowkey_new"
"""The temporary tables. In `NEW`, `rowkey_was` is a value as text, `rowkey_stored` is what its
column is to hold, and `rowkey_shown` is its new text."""


class Mention(NamedTuple):
    """The rows of a text column that name a key, with no foreign key."""

    column: Catalog
    condition: str


class Rewriter:
    """As it is, it stands for a database in which we convert nothing."""

    can_convert: ClassVar[bool] = False
    has_transactional_ddl: ClassVar[bool] = False
    text_type: ClassVar[str] = "text"
    """Compares exactly."""
    stored_type: ClassVar[str] = "text"
    unless_there: ClassVar[str] = "ON CONFLICT DO NOTHING"
    drop_temporary: ClassVar[str] = "DROP TABLE IF EXISTS "

    def __init__(self, database: Database, query: Query) -> None:
        self.database, self.query = database, query

    def column(self, *names: str | bytes) -> Catalog:
        """From the raw names of its schema if any, its table and itself."""
        *table, column = map(as_text, names)
        quote = self.database.dotted
        return self.database.catalog()(self.database, self.query, quote(*table), quote(column))

    def family(self, columns: Sequence[Catalog]) -> list[Catalog]:
        """Those that exist, and all that foreign keys join to them, directly or not."""
        found: dict[object, Catalog] = {}
        waiting = [column for column in columns if column.column_type()]
        for column in waiting:
            if found.setdefault(self.identity(column), column) is column:
                waiting += self.linked(column)
        return list(found.values())

    def identity(self, column: Catalog) -> object:
        """Equal however the column is named."""
        schema = column.raw_schema or column.default_schema()
        return schema, column.raw_table.lower(), column.raw_column.lower()

    def linked(self, column: Catalog) -> list[Catalog]:
        """The columns that it refers to, and those that refer to it."""
        return []

    @contextmanager
    def locked(self, columns: Sequence[Catalog]) -> Iterator[None]:
        """Hold off other writers. Where DDL is transactional, call it in a transaction."""
        yield

    def in_one_step(
        self, transaction: Callable[[], AbstractContextManager[object]]
    ) -> AbstractContextManager[object]:
        """The ORM's transaction, where it can hold changes of tables."""
        return transaction() if self.has_transactional_ddl else nullcontext()

    def run_deferred_checks(self) -> None:
        """Where pending ones would forbid altering a table."""

    def as_text(self, column: Catalog) -> str:
        """An expression for its value as text, with bytes in hex."""
        raise self._cannot_convert(column)

    def values(
        self, columns: Sequence[Catalog], mentions: Sequence[Mention] = ()
    ) -> Iterator[list[tuple[str, bool]]]:
        """Pages of their distinct values as text, each with whether a column itself holds it."""
        sources = [(each, "1 = 1", 1) for each in columns] + [(*each, 0) for each in mentions]
        with self._temporary(OLD, "rowkey_is_key integer"):
            for column, condition, is_key in sources:
                self.query(
                    f"INSERT INTO {OLD} SELECT DISTINCT {self.as_text(column)}, {is_key} "
                    f"FROM {column.table} WHERE {column.column} IS NOT NULL AND {condition} "
                    + self.unless_there
                )
            after = ""
            while rows := self.query(f"SELECT * FROM {OLD} {after} ORDER BY 1 LIMIT {_PAGE:d}"):
                yield [(as_text(was), bool(is_key)) for was, is_key in rows]
                after = f"WHERE rowkey_was > {self.database.plain_text(as_text(rows[-1][0]))}"

    @contextmanager
    def _temporary(self, table: str, columns: str) -> Iterator[None]:
        """After an error it stays until its next use, since the transaction may be broken."""
        self.query(self.drop_temporary + table)
        self.query(
            f"CREATE TEMPORARY TABLE {table} (rowkey_was {self.text_type} PRIMARY KEY, {columns})"
        )
        yield
        self.query(self.drop_temporary + table)

    def convert(
        self,
        columns: Sequence[Catalog],
        new_type: str,
        mentions: Sequence[Mention],
        respell: Callable[[str, bool], tuple[str, str] | None],
    ) -> None:
        """`respell` gives a value's new literal and text, or `None` to leave a mention as it is."""
        text = self.database.plain_text
        new_columns = f"rowkey_stored {self.stored_type}, rowkey_shown {self.text_type}"
        touched = [*columns, *(mention.column for mention in mentions)]
        with self.locked(touched), self._temporary(NEW, new_columns):
            for page in self.values(columns, mentions):
                if rows := [
                    f"({text(was)}, {new[0]}, {text(new[1])})"
                    for was, is_key in page
                    if (new := respell(was, is_key))
                ]:
                    self.query(f"INSERT INTO {NEW} VALUES {', '.join(rows)}")
            self.change(columns, new_type, mentions)

    def change(
        self, columns: Sequence[Catalog], new_type: str, mentions: Sequence[Mention]
    ) -> None:
        """Give them the values in `NEW`, all or none, and keep their foreign keys."""
        raise self._cannot_convert(columns[0])

    def new_value(self, column: Catalog, which: str = "rowkey_stored") -> str:
        """An expression. The value stays if `NEW` has none for it."""
        found = f"SELECT {which} FROM {NEW} WHERE rowkey_was = {self.as_text(column)}"
        return f"coalesce(({found}), {column.column})"

    def updates_of(self, mentions: Sequence[Mention]) -> list[str]:
        return [self.update(each, "rowkey_shown", condition) for each, condition in mentions]

    def update(self, column: Catalog, which: str, condition: str, also: str = "") -> str:
        value = self.new_value(column, which)
        return f"UPDATE {column.table} SET {column.column} = {value}{also} WHERE {condition}"

    def _cannot_convert(self, column: Catalog) -> ColumnTypeError:
        return ColumnTypeError(
            f"rowkey cannot check or convert the keys of {column.label} in {self.database.title}: "
            "copy the rows into a new table"
        )
