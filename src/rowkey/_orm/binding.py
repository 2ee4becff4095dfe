"""From what a model says of a column to its source of keys on a connection."""

from rowkey._allocation.allocator import Allocator
from rowkey._ids.snowflake.generator import Snowflake
from rowkey._keys.sources import KeySource, SnowflakeKeys
from rowkey._orm.allocated import ColumnKeys, Tables
from rowkey._orm.column import Column
from rowkey._orm.counted import Allocated, Counted
from rowkey._orm.history import History
from rowkey._orm.home import Home


class Bindings:
    """One database's sources, in one process. Two databases never share one of these."""

    def __init__(self) -> None:
        self.home = Home()
        self.fitting: set[object] = set()
        """The id columns whose types have been checked."""
        self._tables: dict[tuple[object, ...], Tables] = {}

    def source(self, column: Column, counted: Counted) -> KeySource[int]:
        if isinstance(counted, Allocated):
            return self.allocated(column, counted)
        found = counted.given or self.home.allocator(column)
        flakes = self.home.snowflake(found) if isinstance(found, Allocator) else found
        assert isinstance(flakes, Snowflake)
        return SnowflakeKeys(flakes, column.wait)

    def allocated(self, column: Column, counted: Allocated) -> ColumnKeys:
        key = column.table_name, column.name, type(counted), counted.given, counted.bits
        tables = self._tables.get(key) or self._tables.setdefault(key, Tables())
        return ColumnKeys(column, counted, self.home, tables)

    def history(self, column: Column, counted: Allocated) -> History:
        """For a migration, after which what we remember of the tables may be wrong."""
        self._tables.clear()
        return History(column, counted, self.home)
