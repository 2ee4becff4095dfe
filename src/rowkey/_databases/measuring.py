"""A scratch table in one database, and what that database can report about it."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

from rowkey._databases.session import Session


class Traffic(NamedTuple):
    """Running totals of the whole server."""

    log_bytes: int
    other_writes: int


class Index(NamedTuple):
    bytes: int | None
    fill: float | None


class Target(ABC):
    types: ClassVar[dict[int | None, str]]
    """The key column, by the key's width in bytes; `None` is the identity column."""
    table_options: ClassVar[str] = ""
    remarks: ClassVar[tuple[str, ...]] = ()
    connect_options: ClassVar[dict[str, object]] = {}

    def __init__(self, connect: Callable[..., Any]) -> None:
        self._connect = connect
        self.table = f"rowkey_compare_{os.urandom(6).hex()}"
        self.session = self.open()

    def open(self) -> Session:
        session = Session(self._connect(**self.connect_options), is_private=True)
        session.autocommit()
        return session

    def create(self, width: int | None, text_length: int | None) -> None:
        """With `text_length`, the key is stored as its text."""
        self.width, self.text_length = width, text_length
        self.is_bytes = width == 16 and not text_length
        self.columns = "id, n" if width else "n"
        key = f"VARCHAR({text_length:d})" if text_length else self.types[width]
        self.session.run(
            f"CREATE TABLE {self.table} (id {key} PRIMARY KEY, n BIGINT) {self.table_options}"
        )

    def drop(self) -> None:
        """On a new connection, since the old one may be broken or in mid-statement."""
        self.session.close()
        self.session = self.open()
        self.session.run(f"DROP TABLE IF EXISTS {self.table}")

    @abstractmethod
    def prepare(self, rows: list[tuple[Any, ...]]) -> Callable[[], object]:
        """A call that inserts and commits the rows. Only that call is timed."""

    @abstractmethod
    def traffic(self) -> Traffic | None: ...

    @abstractmethod
    def index(self, rows: int) -> Index: ...

    @abstractmethod
    def cache_bytes(self) -> int: ...

    def one(self, query: str) -> Any:
        return self.session.rows(query)[0][-1]
