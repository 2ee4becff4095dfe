"""Give each row of a live table an id of its own, in a column that was added to it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from rowkey._orm.column import Column
from rowkey.errors import InvalidValueError

_BATCH = 1_000


class Filler:
    """`keys` are the quoted columns of the table's primary key, and `new` gives a stored id.

    `transaction` is the ORM's. Unless the migration is itself one, each batch is committed alone.
    """

    def __init__(
        self,
        column: Column,
        keys: Sequence[str],
        new: Callable[[], object],
        transaction: Callable[[], AbstractContextManager[object]],
    ) -> None:
        if not keys:
            raise InvalidValueError(
                f"{column.catalog.label} cannot be filled: its table has no key"
            )
        self._column, self._keys, self._new, self._transaction = column, keys, new, transaction
        self._rewriter = column.database.rewriter()(column.database, column.query)

    def fill(self) -> None:
        """One pass in the order of the key, so that no batch reads the earlier ones again."""
        catalog, keys = self._column.catalog, ", ".join(self._keys)
        select = f"SELECT {keys} FROM {catalog.table} WHERE {catalog.column} IS NULL"
        page = f" ORDER BY {keys} {catalog.first_rows(_BATCH)}"
        following = [f"{select} AND ({keys}) > (", *[", "] * (len(self._keys) - 1), f"){page}"]
        update = [
            f"UPDATE {catalog.table} SET {catalog.column} = ",
            *(f" {'AND' if at else 'WHERE'} {key} = " for at, key in enumerate(self._keys)),
            f" AND {catalog.column} IS NULL",
        ]
        catalog.lock_rows()
        rows = self._column.query(select + page)
        while rows:
            with self._transaction():
                self._column.execute(update, [(self._new(), *row) for row in rows])
                self._rewriter.run_deferred_checks()
            rows = self._column.execute(following, [tuple(rows[-1])])

    @contextmanager
    def none_missing(self) -> Iterator[None]:
        """Fill it, then hold off the writers and fill the rows that they added meanwhile."""
        self.fill()
        with (
            self._rewriter.in_one_step(self._transaction),
            self._rewriter.locked([self._column.catalog]),
        ):
            self.fill()
            yield
