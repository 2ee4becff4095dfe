"""Questions about one of the application's key columns, asked on the application's connection."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from rowkey._databases.database import Database

Query: TypeAlias = Callable[[str], Sequence[Sequence[Any]]]
"""Runs a statement, and returns its rows if it has any."""


class Catalog:
    """`table` and `column` are quoted as the ORM quotes them."""

    def __init__(self, database: Database, query: Query, table: str, column: str) -> None:
        self.database = database
        self.query = query
        self.table = table
        self.column = column

    def highest_key(self) -> int | None:
        highest: int | None = self.query(f"SELECT MAX({self.column}) FROM {self.table}")[0][0]
        return highest

    def counter_file(self, location: str) -> Path | None:
        """For an embedded database, where its counters are. `None` if it is in memory."""
        return None

    def is_shared_memory(self, location: str) -> bool:
        """Whether other connections to that location see the same in-memory database."""
        return False
