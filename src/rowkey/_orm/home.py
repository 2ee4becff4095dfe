"""The counters that an application's database keeps itself."""

from rowkey._allocation.allocator import Allocator
from rowkey._ids.snowflake.generator import Snowflake
from rowkey._orm.column import Column
from rowkey._runtime.fork import PerProcess
from rowkey._stores.memory import MemoryStore
from rowkey._stores.sql import SqlStore

_shared_memories: PerProcess[dict[str, Allocator]] = PerProcess(dict)


class Home:
    """One database's, in one process."""

    def __init__(self) -> None:
        self._allocator: dict[None, Allocator] = {}  # Of racing threads, the first one wins.
        self._snowflakes: dict[Allocator, Snowflake] = {}

    def allocator(self, column: Column) -> Allocator:
        """It connects only once a key is needed."""
        return self._allocator.get(None) or self._allocator.setdefault(None, _open(column))

    def snowflake(self, keys: Allocator) -> Snowflake:
        """All tables share it, and so one worker number."""
        return self._snowflakes.get(keys) or self._snowflakes.setdefault(keys, Snowflake(keys))

    def counters(self, column: Column, names: list[str]) -> dict[str, int]:
        """Those that exist. It makes no table or file, and no connection if it can help it."""
        if not column.database.holds_counters:
            return {}
        store = self.allocator(column).store
        if column.database.embedded:
            file = column.catalog.counter_file(column.location())
            found: dict[str, int] | None = None if file is None or file.exists() else {}
        else:
            assert isinstance(store, SqlStore)
            found = column.catalog.counters(store._table, names)
        found = column.wait(store.counters) if found is None else found
        return {name: found[name] for name in names if name in found}


def _open(column: Column) -> Allocator:
    if not column.database.embedded:
        return Allocator(column.server_store())
    catalog, location = column.catalog, column.location()
    if (file := catalog.counter_file(location)) is not None:
        return Allocator(file)
    private = Allocator(MemoryStore())
    is_shared = catalog.is_shared_memory(location)
    return _shared_memories.get().setdefault(location, private) if is_shared else private
