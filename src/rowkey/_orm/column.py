"""What an adapter tells us of one column, on the connection that its row is going to."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from rowkey._databases.catalog import Catalog
from rowkey._databases.database import Database
from rowkey._keys.sources import Wait
from rowkey._stores.sql import SqlStore


class Column(ABC):
    """Made for one use: it holds the application's connection."""

    database: Database
    table_name: str
    """As the model gives it, after its schema and a dot if it has one."""
    name: str
    is_primary_key: bool
    wait: Wait

    @abstractmethod
    def quoted(self) -> tuple[str, str]:
        """The table and the column, as the ORM writes them."""

    @abstractmethod
    def query(self, statement: str) -> Sequence[Sequence[Any]]:
        """Run a statement that has no parameters, and return its rows if it has any."""

    @abstractmethod
    def execute(
        self, pieces: Sequence[str], rows: Sequence[Sequence[Any]]
    ) -> Sequence[Sequence[Any]]:
        """As `query`, with a parameter between each two pieces, once for each row of them."""

    @abstractmethod
    def location(self) -> str:
        """The database, as the application names it."""

    @abstractmethod
    def server_store(self) -> SqlStore:
        """A store in the same database, on connections of our own."""

    @cached_property
    def catalog(self) -> Catalog:
        return self.database.catalog()(self.database, self.query, *self.quoted())

    def counter_names(self, table_name: str | None = None) -> list[str]:
        """Its counter's name, and then the others that it may have had one under.

        One table has one counter, whether or not the model names its schema. `table_name` is a
        name that the table had before.
        """
        catalog = self.catalog
        bare, declared = table_name or catalog.raw_table, table_name or self.table_name
        if table_name and catalog.raw_schema:
            declared = f"{catalog.raw_schema}.{table_name}"
        tables = [declared]
        if schema := catalog.schema_if_default():
            tables = [bare if catalog.raw_schema else declared, f"{schema}.{bare}", declared]
        suffix = "" if self.is_primary_key else f".{self.name}"
        return [table + suffix for table in dict.fromkeys(tables)]
