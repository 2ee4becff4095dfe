"""The highest key that a column has ever held, and carrying it over when its source changes.

The rows alone do not show it: the highest may have been deleted, and something else may still
refer to it.
"""

from rowkey._allocation import strays
from rowkey._allocation.allocator import Allocator
from rowkey._allocation.sequence import Sequence
from rowkey._orm.column import Column
from rowkey._orm.counted import Allocated
from rowkey._orm.home import Home


class History:
    """One column's."""

    def __init__(self, column: Column, counted: Allocated, home: Home) -> None:
        self._column, self._counted, self._home = column, counted, home

    def highest_ever(self, limit: int, is_readable: bool, is_counting: bool) -> int:
        """By the rows, by a generator that it has or had, and by its counters.

        The counter that it `is_counting` with is left out: that one's keys may be in hand.
        """
        catalog = self._column.catalog
        catalog.lock_rows()
        own, *others = self._counters(self._column.counter_names())
        remembered = [catalog.generator().last, *others, 0 if is_counting else own]
        # One that followed a stray key to the end of the range says nothing of the others.
        doubted = [key for key in remembered if strays.is_at_the_end(key, limit)]
        rows = strays.highest_regular(catalog, limit, doubted) if is_readable else 0
        return max([rows, *(key for key in remembered if key not in doubted)])

    def _counters(self, names: list[str]) -> list[int]:
        """The first is the one that the column would count with."""
        column, given = self._column, self._counted.given
        at_home = self._home.counters(column, names)
        found = [at_home.get(name, 0) for name in names]
        if isinstance(given, Allocator):
            theirs = column.wait(given.counters)
            return [*(theirs.get(name, 0) for name in names), *found]
        if isinstance(given, Sequence):
            return [column.wait(given._owner.counters).get(given.name, 0), *found]
        return found

    def highest(self) -> int:
        return self.highest_ever(self._counted.highest_key, is_readable=True, is_counting=False)

    def to_counter(self, top: int) -> None:
        """Make the column's counter start above `top`, before what remembers it is gone."""
        column, given = self._column, self._counted.given
        if isinstance(given, Sequence):
            keys, name = given._owner, given.name
        else:
            keys = given if isinstance(given, Allocator) else self._home.allocator(column)
            name = column.counter_names()[0]
        if top and column.wait(keys.counters).get(name, 0) < top:
            column.wait(lambda: keys.advance(name, top))

    def to_generator(self, top: int) -> None:
        """Give the column a generator if it has none, which starts above `top`."""
        catalog = self._column.catalog
        if not catalog.generator().is_active:
            catalog.add_generator()
        catalog.move_generator(top)

    def after_renaming(self, old_table: str) -> None:
        """A generator follows its table, but a counter is known by the table's name."""
        self.to_counter(max(self._counters(self._column.counter_names(old_table))))
