"""The keys of one allocated column, from its own sequence or else from a counter.

Where the database has sequences, every draw asks it anew. A name may lead to another table under
another `search_path`, and a migration may change the column under a running process. The statement
that draws also returns the column's fingerprint, so the usual case is one round trip.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from rowkey._allocation import strays
from rowkey._allocation.allocator import Allocator
from rowkey._allocation.sequence import Sequence
from rowkey._databases.catalog import Drawn, Found, SequenceCatalog
from rowkey._keys.sources import AllocatedKeys, KeySource
from rowkey._keys.types import INTEGER
from rowkey._orm.column import Column
from rowkey._orm.counted import Allocated, Stock
from rowkey._orm.history import History
from rowkey._orm.home import Home
from rowkey._runtime import log
from rowkey.errors import CounterWentBackError, InvalidValueError

Result = TypeVar("Result")

_ONLY_TABLE = Found("", None, True)
_TABLES_A_STATEMENT = 32
_MOST_TABLES = 100_000


class Table:
    """What a process remembers of one table that the column's name has led to."""

    def __init__(self, found: Found, limit: int) -> None:
        self.fingerprint, self.sequence, self.is_readable = found
        self.limit = min(limit, self.sequence.highest) if self.sequence else limit
        self.counter: AllocatedKeys | None = None
        self.first_key = 0
        self.is_suspect = False
        """Whether rows may have come from elsewhere since we last looked."""


class Tables:
    """All that one column's name has led to, in one process."""

    def __init__(self) -> None:
        self.by_fingerprint: dict[str, Table] = {}
        self.recent: list[Table] = []
        """Those that a statement offers to draw from."""

    def put_first(self, table: Table) -> Table:
        if len(self.by_fingerprint) > _MOST_TABLES:
            self.by_fingerprint = {}
        table = self.by_fingerprint.setdefault(table.fingerprint, table)
        others = [each for each in self.recent if each is not table]
        self.recent = [table, *others][:_TABLES_A_STATEMENT]
        return table


class ColumnKeys(KeySource[int]):
    """For one use, on one connection. `tables` lasts."""

    needs_store = False

    def __init__(self, column: Column, counted: Allocated, home: Home, tables: Tables) -> None:
        super().__init__(INTEGER)
        self._column, self._counted, self._home, self._tables = column, counted, home, tables
        self._asks = column.database.has_sequences and counted.may_use_sequence(
            column.is_primary_key
        )
        self._table: Table | None = None
        self.looks_first = False
        """Whether to look at the rows before drawing, as when a conflict would be ignored."""
        self.is_durable = False
        """Whether a draw must outlast a crash, though no INSERT follows it."""

    def many(self, count: int) -> list[int]:
        """No keys at all, where only the database may assign them."""
        if not count:
            return []
        table, drawn = self._draw(count)
        if table is None:
            return []
        if table.counter is None:
            return drawn
        if self.looks_first or table.is_suspect:
            self._catch_up(table)
        keys = self._with_counter(table, partial(table.counter.many, count))
        table.first_key = table.first_key or keys[0]
        return keys

    def skip_past(self, keys: list[int]) -> None:
        if isinstance(self._counted, Stock) or self._is_quickly_passed(top := max(keys)):
            return
        if (table := self.table()) is None:
            return
        if strays.may_be_stray(top, table.limit):
            self._catch_up(table, keys)
        else:
            self._move(table, top)

    def _is_quickly_passed(self, key: int) -> bool:
        """The usual explicit key, near a sequence that we know, costs one round trip."""
        sequences = {
            table.fingerprint: table.sequence.id
            for table in self._tables.recent
            if table.sequence and table.sequence.step == 1
            if key > 0 and not strays.may_be_stray(key, table.limit)
        }
        catalog = self._column.catalog if sequences else None
        return isinstance(catalog, SequenceCatalog) and catalog.draw_up_to(key, sequences)

    def suspect(self) -> None:
        """Have the next draw look at the rows, as after an INSERT has met one."""
        for table in self._tables.recent:
            table.is_suspect = True

    def advance(self) -> int:
        """Move past the table's rows, and drop the keys in hand. Returns the highest row."""
        if (table := self.table()) is None:
            return 0
        top = self._catch_up(table)
        if table.counter:
            table.counter.advance(top)
        return top

    def generated_by_database(self) -> Table | None:
        """The table if it has a sequence, for a statement whose rows we do not see."""
        if (table := self.table()) is None or table.sequence is None:
            return None
        self._catch_up(table)
        return table

    def table(self) -> Table | None:
        """`None` if there is no such table, which the INSERT will report."""
        return self._table or self._draw(0)[0]

    def _draw(self, count: int) -> tuple[Table | None, list[int]]:
        if not self._asks:
            self._table = self._tables.by_fingerprint.get("") or self._open(_ONLY_TABLE)
            return self._table, []
        catalog = self._column.catalog
        assert isinstance(catalog, SequenceCatalog)
        recent = self._tables.recent
        drawn = self._ask(catalog, count, recent) if recent else None
        table = self._tables.by_fingerprint.get(drawn.fingerprint or "") if drawn else None
        if table is None and (found := catalog.find()):
            table = self._tables.by_fingerprint.get(found.fingerprint) or self._open(found)
        if table is not None and table not in recent:
            table = self._tables.put_first(table)
        self._table = table
        if table is None or table.counter or not count:
            return table, []
        if drawn is None or table not in recent:
            drawn = self._ask(catalog, count, [table])
        if drawn.keys and drawn.highest_row is not None:
            table.is_suspect = False
            if drawn.highest_row >= drawn.keys[0] and self._catch_up(table) >= drawn.keys[0]:
                drawn = self._ask(catalog, count, [table])
        return table, drawn.keys

    def _ask(self, catalog: SequenceCatalog, count: int, tables: list[Table]) -> Drawn:
        sequences = {
            table.fingerprint: table.sequence.id
            for table in tables
            if table.sequence and table.sequence.takes_keys
        }
        looks = self.looks_first or any(table.is_suspect for table in tables)
        looks = looks and all(table.is_readable for table in tables)
        return catalog.draw(count, sequences, looks, self.is_durable)

    def _open(self, found: Found) -> Table:
        """At a process's first use of a table, start above all that it has held."""
        column, counted = self._column, self._counted
        table = Table(found, counted.highest_key)
        if isinstance(counted, Stock):
            if table.sequence is None:
                raise InvalidValueError(
                    f"{column.table_name}.{column.name} has no sequence to draw keys from: on "
                    "PostgreSQL it needs an identity or serial key, and elsewhere one of rowkey's"
                )
        else:
            if is_counting := table.sequence is None:
                sequence = self._sequence_named(column.counter_names()[0])
                table.counter = AllocatedKeys(sequence, column.wait)
            history = History(column, counted, self._home)
            self._move(table, history.highest_ever(table.limit, table.is_readable, is_counting))
        return self._tables.put_first(table)

    def _sequence_named(self, name: str) -> Sequence:
        found = self._counted.given or self._home.allocator(self._column)
        if isinstance(found, Allocator):
            return found._named(name) if self._counted.bits == 64 else found.sequence(name, bits=32)
        assert isinstance(found, Sequence)
        return found

    def _catch_up(self, table: Table, coming: list[int] | None = None) -> int:
        table.is_suspect = False
        if table.is_readable:
            top = strays.highest_regular(self._column.catalog, table.limit, coming or ())
        else:
            top = max(
                (key for key in coming or () if not strays.may_be_stray(key, table.limit)),
                default=0,
            )
        self._move(table, top)
        return top

    def _move(self, table: Table, past: int) -> None:
        catalog = self._column.catalog if table.sequence else None
        if table.counter:
            self._with_counter(table, partial(table.counter.skip_past, [past]))
        elif table.sequence and isinstance(catalog, SequenceCatalog):
            catalog.move_sequence(table.sequence, past)

    def _with_counter(self, table: Table, job: Callable[[], Result]) -> Result:
        try:
            return job()
        except CounterWentBackError:
            # Where the counter and our rows have both gone, the schema was made anew.
            if self._counted.given or self._column.catalog.has_key(table.first_key):
                raise
        assert table.counter is not None
        table.counter.advance_past_all_seen()
        log.warning("%s and its counter were made anew", self._column.table_name)
        self._catch_up(table)
        return job()
