"""What differs between databases.

Statements carry their values as literals. Drivers disagree on placeholders, and one that binds a
number as text makes MySQL repeat keys. Numbers are formatted with `:d`, and text goes through
`text`, whose output no content can break out of.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

from rowkey.errors import InvalidValueError, UnsafeStoreError
from rowkey.runtime import checks
from rowkey.stores.session import Session
from rowkey.stores.url import ServerUrl

DEFAULT_TABLE = "rowkey_counters"
LOCK_TIMEOUT = 5
CONNECT_TIMEOUT = 5
REPLY_TIMEOUT = 8
_LONGEST_IDENTIFIER = 63


class Dialect(ABC):
    """The statements for one counter table."""

    title: ClassVar[str]
    quotes: ClassVar[tuple[str, str]] = ('"', '"')
    default_schema: ClassVar[str | None] = None
    embedded: ClassVar[bool] = False
    overflow_signs: ClassVar[tuple[str, ...]]
    clock_query: ClassVar[str]

    def __init__(self, table: str, schema: str | None, name_column: str, value_column: str) -> None:
        schema = self.default_schema if schema is None else schema
        self.raw_table, self.raw_schema = table, schema
        self.raw_name, self.raw_value = name_column, value_column
        self.table = ".".join(self.quote(part) for part in (schema, table) if part is not None)
        self.name = self.quote(name_column)
        self.value = self.quote(value_column)

    def quote(self, identifier: str) -> str:
        what = "a table, schema or column name"
        if not isinstance(identifier, str):
            raise checks.wrong_type(what, "text", identifier)
        if not 0 < len(checks.utf8(what, identifier)) <= _LONGEST_IDENTIFIER or "\0" in identifier:
            raise InvalidValueError(
                f"{what} must be 1 to {_LONGEST_IDENTIFIER} bytes with no NUL, "
                f"not {checks.quote(identifier)}"
            )
        opening, closing = self.quotes
        return opening + identifier.replace(closing, 2 * closing) + closing

    @staticmethod
    def connector(url: ServerUrl) -> Callable[[], Any]:
        """A picklable callable that connects with our own choice of driver."""
        raise InvalidValueError("this database has no server to connect to")

    @abstractmethod
    def text(self, value: str) -> str:
        """A literal."""

    @abstractmethod
    def prepare(self, session: Session) -> None:
        """Set up a new connection."""

    @abstractmethod
    def create_statement(self) -> str: ...

    def create(self, session: Session) -> None:
        session.run(self.create_statement())

    @abstractmethod
    def check_table(self, session: Session) -> bool:
        """Whether the table exists. Raises if it is of a kind that could repeat a key."""

    @abstractmethod
    def durability_fault(self, session: Session) -> str | None:
        """Why a commit could be lost after it was acknowledged, with the remedy."""

    @abstractmethod
    def reserve(self, session: Session, name: str, count: int, floor: int) -> int: ...

    def give_back(self, session: Session, name: str, expected: int, lowered: int) -> bool:
        return bool(session.run(self.give_back_statement(name, expected, lowered)).rowcount == 1)

    def give_back_statement(self, name: str, expected: int, lowered: int) -> str:
        return (
            f"UPDATE {self.table} SET {self.value} = {lowered:d} "
            f"WHERE {self.name} = {self.text(name)} AND {self.value} = {expected:d}"
        )

    def counters(self, session: Session) -> dict[str, int]:
        rows = session.rows(f"SELECT {self.name}, {self.value} FROM {self.table}")
        return {as_text(name): int(value) for name, value in rows}

    def now_ms(self, session: Session) -> int:
        return int(session.rows(self.clock_query)[0][0])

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


def as_text(value: str | bytes) -> str:
    return value if isinstance(value, str) else bytes(value).decode(errors="replace")


def keyword_options(url: ServerUrl) -> dict[str, Any]:
    """A URL's options as keyword arguments, for drivers that do not take them as text."""
    flags = {"true": True, "false": False}
    return {
        key: int(value)
        if key.endswith("timeout") and value.isdecimal()
        else flags.get(value.lower(), value)
        for key, value in url.options.items()
    }


class Connector:
    """As `functools.partial`, whose repr would show the password."""

    def __init__(self, connect: Callable[..., Any], **arguments: Any) -> None:
        self._connect = connect
        self._arguments = {key: value for key, value in arguments.items() if value is not None}

    def __call__(self, **overrides: Any) -> Any:
        return self._connect(**self._arguments | overrides)
