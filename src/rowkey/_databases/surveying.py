"""Read a live database for an audit: only reads, each short, and none that scans a large table."""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from rowkey._databases.counters import DEFAULT_TABLE, as_text
from rowkey._databases.database import Database
from rowkey._databases.schema import Column, Generator, Index, Table
from rowkey._databases.session import Session, require_drivers_error
from rowkey.errors import StoreError

if TYPE_CHECKING:
    from rowkey._databases.mending import Mender

PROBE_SECONDS, CATALOG_SECONDS, LOCK_SECONDS = 5, 60, 1
SMALL_TABLE = 10_000
"""The most rows that a probe reads without an index."""
SAMPLE = 20
_PROBES_A_STATEMENT = 50


class Unreadable(NamedTuple):
    """Stands for the answer of a probe that failed."""

    cause: str


class Counter(NamedTuple):
    name: str
    table: str
    """The counter table, quoted."""
    value: int


class Surveyor(ABC):
    """A *probe* is an expression for one value. Many go in one statement."""

    connect_options: ClassVar[dict[str, object]] = {}
    has_uuid_type = False

    def __init__(self, database: Database, connect: Callable[..., Any], location: str) -> None:
        self.database, self.location, self.quote = database, location, database.dotted
        self.session = Session(self.open(connect), is_private=True)

    def open(self, connect: Callable[..., Any]) -> Any:
        return connect(**self.connect_options)

    @abstractmethod
    def begin(self, seconds: int) -> None:
        """A read-only transaction, in which a statement has that long."""

    @abstractmethod
    def tables(self) -> list[Table]: ...

    @abstractmethod
    def read_generators(self, columns: Sequence[Column]) -> None:
        """Call after reading the rows' keys, or a busy table would seem ahead of its generator."""

    @abstractmethod
    def cache_bytes(self) -> int: ...

    @abstractmethod
    def index_bytes(self, table: Table, index: Index) -> str:
        """A probe."""

    @abstractmethod
    def mender(self) -> Mender: ...

    def hidden(self) -> list[str]:
        """The schemas in which this role may not even see every table."""
        return []

    def rows(self, statement: str, seconds: int = CATALOG_SECONDS) -> list[Any]:
        """Each statement is a transaction of its own, so that no lock is kept."""
        try:
            self.begin(seconds)
            return self.session.rows(statement)
        finally:
            self.session.succeeds("ROLLBACK")

    def attempt(self, statement: str) -> list[Any] | Unreadable:
        earlier = sys.exception()
        try:
            return self.rows(statement, PROBE_SECONDS)
        except Exception as error:
            require_drivers_error(error, earlier)
            cause = str(error.args[-1] if error.args else error).partition("\n")[0]
        if not self.session.succeeds("SELECT 1"):
            raise StoreError(f"the connection was lost: {cause}")
        return Unreadable(cause)

    def probe(self, probes: Sequence[str], advance: Callable[[int], object] = int) -> list[Any]:
        """Each one's answer, or `Unreadable`."""
        answers: list[Any] = []
        for first in range(0, len(probes), _PROBES_A_STATEMENT):
            batch = probes[first : first + _PROBES_A_STATEMENT]
            found = self._answers(batch)
            if isinstance(found, Unreadable):  # Find which of them it is.
                alone = [self._answers([each]) for each in batch] if batch[1:] else [found]
                found = [each if isinstance(each, Unreadable) else each[0] for each in alone]
            answers += found
            advance(len(batch))
        return answers

    def _answers(self, probes: Sequence[str]) -> list[Any] | Unreadable:
        found = self.attempt("SELECT " + ", ".join(f"({each})" for each in probes))
        return found if isinstance(found, Unreadable) else list(found[0])

    def counters(self, tables: Sequence[Table]) -> list[Counter] | Unreadable:
        found: list[Counter] = []
        for table in tables:
            if table.name == DEFAULT_TABLE and {"name", "next_max"} <= table.columns.keys():
                rows = self.attempt(f"SELECT name, next_max FROM {table.sql}")
                if isinstance(rows, Unreadable):
                    return rows
                found += [Counter(as_text(name), table.sql, value) for name, value in rows]
        return found

    def ends(self, column: Column, highest: bool, count: int = 1) -> str:
        """A query for its lowest or highest values. An index gives them, or else a small table."""
        return (
            f"SELECT {column.sql} FROM {self._rows_of(column)} WHERE {self.is_value(column)} "
            f"ORDER BY 1 {'DESC' if highest else 'ASC'} LIMIT {count:d}"
        )

    def is_value(self, column: Column) -> str:
        return f"{column.sql} IS NOT NULL"

    def _rows_of(self, column: Column) -> str:
        return column.table.sql if column.is_indexed else self._first_rows(column, SMALL_TABLE)

    def _first_rows(self, column: Column, count: int) -> str:
        return f"(SELECT {column.sql} FROM {column.table.sql} LIMIT {count:d}) AS head"

    def rows_up_to(self, column: Column, most: int) -> str:
        return f"SELECT count(*) FROM {self._first_rows(column, most)}"

    def estimated_highest(self, column: Column) -> str:
        """A probe of the statistics."""
        return "NULL"

    def estimated_rows(self, table: Table) -> str:
        """A probe."""
        return "NULL" if table.rows is None else f"{table.rows:d}"

    def sample(self, column: Column) -> str:
        """A query for a few of its values."""
        return (
            f"SELECT {column.sql} FROM {self._first_rows(column, 50 * SAMPLE)} "
            f"WHERE {self.is_value(column)} LIMIT {SAMPLE:d}"
        )

    def newest(self, column: Column) -> str:
        """The same, of rows that came one after another, and as late as can be found."""
        return self.sample(column)

    @abstractmethod
    def listed(self, column: Column, query: str) -> str:
        """A probe for the start of each value that a query gives, between commas. Bytes are hex."""

    def share_found(self, column: Column, parent: Column) -> str:
        """A probe for the share of a sample that is among the parent's values."""
        match = f"SELECT 1 FROM {parent.table.sql} p WHERE p.{parent.sql} = s.{column.sql} LIMIT 1"
        return f"SELECT avg(coalesce(({match}), 0)) FROM ({self.sample(column)}) AS s"


def settle(generators: Sequence[Generator], answers: Sequence[Any]) -> None:
    for generator, answer in zip(generators, answers, strict=True):
        if isinstance(answer, Unreadable):
            generator.fault = answer.cause
        elif answer is not None:
            generator.last = int(answer)
