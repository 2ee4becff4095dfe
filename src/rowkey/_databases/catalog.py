"""Questions about one of the application's key columns, asked on the application's connection.

A *generator* is the database's own source of keys for a column: an identity, a sequence as its
default, AUTO_INCREMENT, or SQLite's rowid.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from rowkey._databases.counters import CounterTable, as_text
from rowkey._databases.database import Database
from rowkey._databases.types import ColumnType
from rowkey.errors import InvalidValueError

Query: TypeAlias = Callable[[str], Sequence[Sequence[Any]]]
"""Runs a statement, and returns its rows if it has any."""


class Generator(NamedTuple):
    is_active: bool
    """Whether an INSERT without a key would use it."""
    last: int
    """The highest key that it has given, as far as it shows."""


@lru_cache(maxsize=4096)
def _unquoted(dotted: str, quotes: tuple[str, str]) -> tuple[str, ...]:
    left, right = map(re.escape, quotes)
    parts = re.findall(rf"{left}((?:[^{right}]|{right}{right})*){right}|([^.]+)", dotted)
    return tuple(bare or quoted.replace(2 * quotes[1], quotes[1]) for quoted, bare in parts)


class Catalog:
    """`table` and `column` are quoted as the ORM quotes them, and the `raw_` ones are not."""

    def __init__(self, database: Database, query: Query, table: str, column: str) -> None:
        self.database = database
        self.query = query
        self.text = database.text
        self.table, self.column = table, column
        *schemas, self.raw_table = _unquoted(table, database.quotes)
        self.raw_schema = schemas[-1] if schemas else None
        self.raw_column = _unquoted(column, database.quotes)[0]

    @property
    def label(self) -> str:
        """For messages."""
        return f"{self.raw_table}.{self.raw_column}"

    def one(self, statement: str) -> Any:
        """The first value, or `None` if there is no row."""
        rows = self.query(statement)
        return rows[0][0] if rows else None

    def lock_rows(self) -> None:
        """Call first, for a database where a transaction that has read cannot wait to write."""

    def before_writing(self) -> None:
        """The same, when it is not known which table will be written, or that it is a table."""

    def column_type(self) -> ColumnType | None:
        """`None` if this role sees no such column, or we cannot ask this database."""
        statement = self._type_query()
        for name, has_default in self.query(statement) if statement else ():
            return ColumnType(as_text(name), bool(has_default))
        return None

    def _type_query(self) -> str | None:
        """For the type's name, and whether the column has a default or a generator."""
        return None

    def any_value(self, condition: str = "1 = 1") -> Any:
        """`None` if the rows that meet the condition have none."""
        return self.one(
            f"SELECT {self.column} FROM {self.table} WHERE {self.column} IS NOT NULL "
            f"AND {condition} {self.any_row()}"
        )

    def any_row(self) -> str:
        return self.first_rows(1)

    def has_values(self, condition: str = "1 = 1") -> bool:
        return self.any_value(condition) is not None

    def highest_key(self) -> int | None:
        highest = self.one(f"SELECT MAX({self.column}) FROM {self.table}")
        return None if highest is None else int(highest)

    def highest_keys(self, count: int) -> list[int]:
        """The highest first."""
        rows = self.query(
            f"SELECT {self.column} FROM {self.table} WHERE {self.column} IS NOT NULL "
            f"ORDER BY 1 DESC {self.first_rows(count)}"
        )
        return [int(key) for (key,) in rows]

    def first_rows(self, count: int) -> str:
        return f"OFFSET 0 ROWS FETCH NEXT {count:d} ROWS ONLY"

    def has_key(self, key: int) -> bool:
        return bool(self.query(f"SELECT 1 FROM {self.table} WHERE {self.column} = {key:d}"))

    def schema_if_default(self) -> str | None:
        """The table's schema, if its bare name finds it too."""
        default = self.default_schema()
        return default if self.raw_schema in (None, default) else None

    def default_schema(self) -> str | None:
        return None

    def generator(self) -> Generator:
        return Generator(False, 0)

    def require_changeable_generator(self) -> None:
        if type(self).add_generator is Catalog.add_generator:
            raise self._cannot_change_generator()

    def drop_generator(self) -> None:
        raise self._cannot_change_generator()

    def add_generator(self) -> None:
        raise self._cannot_change_generator()

    def move_generator(self, past: int) -> None:
        raise self._cannot_change_generator()

    def _cannot_change_generator(self) -> InvalidValueError:
        return InvalidValueError(
            f"rowkey cannot add or drop the generator of {self.table}.{self.column} here: "
            "copy the rows into a new table, and run `rowkey advance` past their highest key"
        )

    def counters(self, home: CounterTable, names: list[str]) -> dict[str, int] | None:
        """Those that the database's own counter table has. It needs no right, and no table.

        `None` if this transaction cannot see them.
        """
        if not self.may_read(home):
            return {}
        wanted = ", ".join(map(self.text, names))
        rows = self.query(
            f"SELECT {home.name}, {home.value} FROM {home.table} WHERE {home.name} IN ({wanted})"
        )
        return {as_text(name): int(value) for name, value in rows}

    def may_read(self, home: CounterTable) -> bool:
        """Whether that table is there for this role."""
        return False

    def counter_file(self, location: str) -> Path | None:
        """For an embedded database, where its counters are. `None` if it is in memory."""
        return None

    def is_shared_memory(self, location: str) -> bool:
        """Whether other connections to that location see the same in-memory database."""
        return False


class OwnSequence(NamedTuple):
    """The sequence that is a column's identity or its default."""

    id: int
    step: int
    highest: int
    takes_keys: bool
    """Whether an INSERT may give the column a value."""


class Found(NamedTuple):
    """The column that the name leads to on this connection, at this moment."""

    fingerprint: str
    """It changes with the table, and when the column's generator does."""
    sequence: OwnSequence | None
    is_readable: bool


class Drawn(NamedTuple):
    fingerprint: str | None
    """`None` if there is no such column."""
    keys: list[int]
    highest_row: int | None


class SequenceCatalog(Catalog, ABC):
    """For a database whose generators can give keys ahead of the INSERT.

    None of these raises for want of a right, which would abort the application's transaction.
    """

    @abstractmethod
    def find(self) -> Found | None: ...

    @abstractmethod
    def draw(
        self, count: int, sequences: dict[str, int], with_highest_row: bool, durably: bool
    ) -> Drawn:
        """In one statement. It gives keys only if `sequences` has the column's fingerprint."""

    @abstractmethod
    def draw_up_to(self, key: int, sequences: dict[str, int]) -> bool:
        """In one statement, if the key is near. False means that `move_sequence` is needed."""

    @abstractmethod
    def move_sequence(self, sequence: OwnSequence, past: int) -> None:
        """As far as this role may."""

    @abstractmethod
    def may_draw(self, sequence: OwnSequence) -> bool: ...

    @abstractmethod
    def next_value(self, sequence: OwnSequence) -> str:
        """An expression."""
