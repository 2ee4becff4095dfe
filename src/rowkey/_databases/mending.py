"""The SQL that an audit prints, and never runs. Each script begins with the lock that it takes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from hashlib import sha256

from rowkey._databases.counters import ACCEPTED_TABLE
from rowkey._databases.schema import Column, Generator, Table
from rowkey._databases.surveying import Counter, Surveyor


def script(lock: str, statements: Iterable[str], *notes: str) -> str:
    # A line break in a name would end the comment that holds it.
    comments = (
        "-- " + re.sub(r"[^\S ]|[\x00-\x1f]", " ", each) for each in (f"Lock: {lock}.", *notes)
    )
    return "\n".join([*comments, *(f"{statement};" for statement in statements)])


def index_name(columns: Sequence[Column]) -> str:
    """Short, safe to leave unquoted, and another for each table and columns."""
    names = [columns[0].table.name, *(column.name for column in columns)]
    words = re.sub(r"[^a-z0-9]+", "_", "_".join(names).lower())
    return f"ix_{words[:45]}_{sha256(repr(names).encode()).hexdigest()[:8]}"


def listed(columns: Iterable[Column]) -> str:
    return ", ".join(column.sql for column in columns)


def new_key_name(table: Table) -> str:
    taken = {name.lower() for name in table.columns}
    return next(name for n in range(len(taken) + 1) if (name := "row_" * n + "id") not in taken)


class Mender(ABC):
    """A method that returns `None` has no SQL for that case."""

    def __init__(self, surveyor: Surveyor) -> None:
        self.surveyor, self.text = surveyor, surveyor.database.plain_text

    @abstractmethod
    def retype(
        self, columns: Sequence[Column], new_type: str, generators: Sequence[Generator] = ()
    ) -> str | None:
        """All of them at once. Those generators lose their limits too."""

    @abstractmethod
    def add_index(self, columns: Sequence[Column]) -> str: ...

    @abstractmethod
    def add_key(self, table: Table) -> str | None: ...

    def widest_integer(self, key: Column) -> str:
        return "bigint"

    def advance(self, generator: Generator, past: int) -> str | None:
        return None

    def advance_counter(self, counter: Counter, past: int) -> str:
        note = "Restart the writers afterwards: the keys that they hold may be taken."
        return script("one row of the counter table", self._raise_counter(counter, past), note)

    def _raise_counter(self, counter: Counter, past: int) -> list[str]:
        return [
            f"UPDATE {counter.table} SET next_max = {past:d} "
            f"WHERE name = {self.text(counter.name)} AND next_max < {past:d}"
        ]

    def order_keys(self, column: Column) -> str | None:
        return None

    def grant(self, what: Table | Generator | str) -> str | None:
        """Of a table, a generator or a whole schema, to this role."""
        return None

    def accept(self, finding: tuple[str, str, str | None], remedy: str) -> str:
        """For what must be mended outside the database."""
        names = ("check_name", "table_name", "column_name")
        columns = ", ".join(f"{name} varchar(200) NOT NULL" for name in names)
        values = ", ".join(self.text(each or "") for each in finding)
        statements = [
            f"CREATE TABLE IF NOT EXISTS {ACCEPTED_TABLE} "
            f"({columns}, PRIMARY KEY ({', '.join(names)}))",
            f"INSERT INTO {ACCEPTED_TABLE} VALUES ({values})",
        ]
        note = f"No statement alone mends this. {remedy} Then this records it as dealt with."
        return script("none on your tables", statements, note)
