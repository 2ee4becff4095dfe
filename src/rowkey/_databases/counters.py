"""The statements for one counter table, which each database's folder fills in."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from hashlib import sha256
from time import monotonic
from typing import Any, ClassVar, NamedTuple

from rowkey._databases.database import Database
from rowkey._databases.session import Session
from rowkey.errors import UnsafeStoreError

DEFAULT_TABLE = "rowkey_counters"
ACCEPTED_TABLE = "rowkey_accepted"
"""Of the findings of an audit that were dealt with outside the database."""
NOTES = " rowkey:"
"""What the names of bookkeeping rows begin with. No counter's name has a space there."""
LEASES = "rowkey/snowflake/"
"""What the names of the counters that hold milliseconds begin with."""


class CounterTable(ABC):
    """`table`, `name` and `value` are quoted, and the `raw_` ones are not."""

    overflow_signs: ClassVar[tuple[str, ...]]
    lasting_signs: ClassVar[tuple[str, ...]]
    """Words in the errors that waiting will not mend."""
    clock: ClassVar[str]
    """An expression for the milliseconds since 1970."""

    def __init__(
        self,
        database: Database,
        table: str,
        schema: str | None,
        name_column: str,
        value_column: str,
    ) -> None:
        schema = database.default_schema if schema is None else schema
        self.text = database.text
        self.raw_table, self.raw_schema = table, schema
        self.raw_name, self.raw_value = name_column, value_column
        self.table = ".".join(database.quote(part) for part in (schema, table) if part is not None)
        self.name = database.quote(name_column)
        self.value = database.quote(value_column)

    @abstractmethod
    def create_statement(self) -> str: ...

    def is_in_default_schema(self, session: Session) -> bool:
        """Whether a table of our name is in the database's default schema."""
        return False

    @abstractmethod
    def check_table(self, session: Session) -> bool:
        """Whether the table exists. Raises if it is of a kind that could repeat a key."""

    @abstractmethod
    def durability_fault(self, session: Session) -> str | None:
        """Why a commit could be lost after it was acknowledged, with the remedy."""

    def too_new_for(self) -> float:
        """For how many more seconds a restored copy of the table could pass for it."""
        return 0

    def may_create(self, session: Session) -> bool:
        return True

    def try_rights(self, session: Session) -> None:
        """Raises unless the role may read, add and change counters. It changes none."""
        columns = f"{self.name}, {self.value}"
        session.run(f"UPDATE {self.table} SET {self.value} = {self.value} WHERE 1 = 0")
        session.run(
            f"INSERT INTO {self.table} ({columns}) SELECT {columns} FROM {self.table} WHERE 1 = 0"
        )

    def give_back(self, session: Session, name: str, expected: int, lowered: int) -> bool:
        return bool(session.run(self.give_back_statement(name, expected, lowered)).rowcount == 1)

    def give_back_statement(self, name: str, expected: int, lowered: int) -> str:
        return (
            f"UPDATE {self.table} SET {self.value} = {lowered:d} "
            f"WHERE {self.name} = {self.text(name)} AND {self.value} = {expected:d}"
        )

    def rows(self, session: Session, clause: str = "") -> dict[str, int]:
        """The counters and the bookkeeping rows."""
        rows = session.rows(f"SELECT {self.name}, {self.value} FROM {self.table} {clause}")
        return {as_text(name): int(value) for name, value in rows}

    def now_ms(self, session: Session) -> int:
        return int(session.rows(f"SELECT {self.clock} AS now_ms")[0][0])

    def unsafe(self, cause: str, remedy: str) -> UnsafeStoreError:
        return UnsafeStoreError(f"the table {self.table} could repeat keys: {cause}. {remedy}")

    def check_counter_column(self, column_type: str | None, widen: str) -> None:
        if column_type is None:
            raise self.unsafe(f"it has no column {self.value}", "Name yours with value_column=.")
        if column_type != "bigint":
            raise self.unsafe(
                f"its column {self.value} is {column_type}, not BIGINT",
                f"Run ALTER TABLE {self.table} {widen}.",
            )

    def not_unique(self) -> UnsafeStoreError:
        return self.unsafe(
            f"it has no unique key on {self.name} alone",
            "Make that column the primary key, or name yours with name_column=.",
        )


class PlainTable(CounterTable):
    """A database in which we cannot see a failover or a restore."""

    @abstractmethod
    def reserve(self, session: Session, name: str, count: int, floor: int) -> int: ...


class Move(NamedTuple):
    """Sets a row to `max(value, floor) + count`, or makes it with `first + count`."""

    name: str
    floor: int
    count: int  # type: ignore[assignment]
    first: int
    only_if: tuple[str, int] | None = None
    """A row's name, and a value. If that row is below it, this one is left as it is."""


class Survey(NamedTuple):
    """The server's clock and marks, and some rows, as one statement saw them."""

    now_ms: int
    marks: dict[str, int]
    rows: dict[str, int]
    taken: float
    """On our monotonic clock."""


class ReplicatedTable(CounterTable):
    """A database with marks that show a failover or a restore, for `lineage.py` to use."""

    @abstractmethod
    def marks(self, session: Session) -> dict[str, str]:
        """By name, an expression for each mark that this role can read here."""

    @abstractmethod
    def transaction(self, session: Session) -> AbstractContextManager[None]: ...

    @abstractmethod
    def rows_to_settle(self, session: Session) -> dict[str, int]:
        """All rows, as last committed."""

    @abstractmethod
    def move(self, session: Session, moves: list[Move]) -> None:
        """In one statement."""

    @abstractmethod
    def move_and_survey(
        self, session: Session, moves: list[Move], marks: dict[str, str], names: list[str]
    ) -> tuple[int, Survey | None]:
        """Commit the moves durably. Returns the last one's value, and a survey that is no older."""

    def survey(self, session: Session, marks: dict[str, str], names: list[str]) -> Survey | None:
        """`None` if the table has none of those rows, and no marks."""
        return self.read_survey(session.rows(self.survey_query(marks, names)), marks)

    def survey_query(self, marks: dict[str, str], names: list[str], *more: str) -> str:
        columns = [self.name, self.value, self.clock, *marks.values(), *more]
        named = ", ".join(f"{column} AS column{at}" for at, column in enumerate(columns))
        wanted = ", ".join(map(self.text, [*names, *marks]))
        return f"SELECT {named} FROM {self.table} WHERE {self.name} IN ({wanted})"

    @staticmethod
    def read_survey(rows: list[Any], marks: dict[str, str]) -> Survey | None:
        if not rows:
            return None
        _, _, now_ms, *values = rows[0]
        hashed = {
            mark: _hash(as_text(value or "")) for mark, value in zip(marks, values, strict=False)
        }
        found = {as_text(name): int(value) for name, value, *_ in rows}
        return Survey(int(now_ms), hashed, found, monotonic())

    def moved_value(self, moves: list[Move], name: str, value: str, last: str = "{}") -> str:
        """An expression for a row's new value, from its columns. `last` wraps the last move's."""
        cases = []
        for move in moves:
            moved = f"GREATEST({value}, {move.floor:d}) + {move.count:d}"
            if move.only_if:
                other, least = move.only_if
                lookup = (
                    f"SELECT {self.value} FROM {self.table} WHERE {self.name} = {self.text(other)}"
                )
                found = value if other == move.name else f"({lookup})"
                moved = f"CASE WHEN {found} >= {least:d} THEN {moved} ELSE {value} END"
            cases.append(moved)
        otherwise = last.format(cases.pop())
        whens = " ".join(
            f"WHEN {name} = {self.text(move.name)} THEN {moved}"
            for move, moved in zip(moves, cases, strict=False)
        )
        return f"CASE {whens} ELSE {otherwise} END" if whens else otherwise


def _hash(mark: str) -> int:
    """Positive, and small enough that the difference of two fits a BIGINT."""
    return int.from_bytes(sha256(mark.encode()).digest()[:7]) + 1


def as_text(value: str | bytes) -> str:
    return value if isinstance(value, str) else bytes(value).decode(errors="replace")
