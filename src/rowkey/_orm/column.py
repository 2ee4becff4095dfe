"""What an adapter tells us of one column, on the connection that its row is going to."""

from abc import ABC, abstractmethod

from rowkey._databases.catalog import Catalog
from rowkey._keys.sources import Wait
from rowkey._stores.sql import SqlStore


class Column(ABC):
    """Made for one use: it holds the application's connection."""

    counter_name: str
    catalog: Catalog
    location: str
    """The database, as the application names it."""
    wait: Wait

    @abstractmethod
    def server_store(self) -> SqlStore:
        """A store in the same database, on connections of our own."""


def counter_name(table: str, column: str, is_primary_key: bool) -> str:
    return table if is_primary_key else f"{table}.{column}"
