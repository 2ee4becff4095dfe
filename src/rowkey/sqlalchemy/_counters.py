"""Find a column's source of keys from the connection that its row is inserted on."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any
from urllib.parse import unquote

from sqlalchemy import Column, Connection, Engine, MetaData, inspect, text

from rowkey._databases import database_of
from rowkey._keys.sources import KeySource, wait_here
from rowkey._orm import column as described
from rowkey._orm.binding import Bindings
from rowkey._orm.counted import STOCK, Allocated
from rowkey._runtime.fork import PerProcess
from rowkey._stores.sql import SqlStore
from rowkey.sqlalchemy import _compat
from rowkey.sqlalchemy._connections import own_connection, wait_off_the_loop

SOURCE = "rowkey"
"""The entry in a key column's `info` that holds its `KeySource`."""
_AS_WRITTEN = {"no_parameters": True}


def bindings_of(connection: Connection) -> Bindings:
    # On the pool, because `dispose` makes a new one, and then it may be another database.
    attributes = vars(connection.engine.pool)
    bindings: PerProcess[Bindings] = attributes.get(SOURCE) or attributes.setdefault(
        SOURCE, PerProcess(Bindings)
    )
    return bindings.get()


def source_of(connection: Connection, column: Column[Any]) -> KeySource[int]:
    counted = column.info.get(SOURCE, STOCK)
    return bindings_of(connection).source(TableColumn.of(connection, column), counted)


class TableColumn(described.Column):
    def __init__(
        self,
        connection: Connection,
        schema: str | None,
        table: str,
        name: str,
        is_primary_key: bool,
    ) -> None:
        self._connection, self._schema, self._table = connection, schema, table
        self.database = database_of(connection.dialect.name)
        self.table_name = f"{schema}.{table}" if schema else table
        self.name, self.is_primary_key = name, is_primary_key
        self.wait = wait_off_the_loop if connection.dialect.is_async else wait_here

    @classmethod
    def of(cls, connection: Connection, column: Column[Any]) -> "TableColumn":
        schema = connection.schema_for_object(column.table)
        return cls(connection, schema, column.table.name, column.name, column.primary_key)

    def quoted(self) -> tuple[str, str]:
        dialect = self._connection.dialect
        preparer = dialect.identifier_preparer
        table, column = preparer.quote(self._table), preparer.quote(self.name)
        table = f"{preparer.quote_schema(self._schema)}.{table}" if self._schema else table
        if dialect.paramstyle.endswith("format"):  # It doubled each % for a driver's parameters.
            return table.replace("%%", "%"), column.replace("%%", "%")
        return table, column

    def query(self, statement: str) -> Sequence[Sequence[Any]]:
        result = self._connection.exec_driver_sql(statement, execution_options=_AS_WRITTEN)
        return result.all() if result.returns_rows else []

    def execute(self, pieces: Sequence[str], rows: Sequence[Sequence[Any]]) -> Sequence[Any]:
        first, *rest = (piece.replace(":", r"\:") for piece in pieces)
        statement = text(first + "".join(f":p{at}{piece}" for at, piece in enumerate(rest)))
        named = [{f"p{at}": value for at, value in enumerate(row)} for row in rows]
        result = self._connection.execute(statement, named)
        return result.all() if result.returns_rows else []

    def location(self) -> str:
        return unquote(str(self._connection.engine.url))

    def server_store(self) -> SqlStore:
        engine = self._connection.engine
        label = f"{engine.url.host or ''}/{engine.url.database or ''}"
        connect = partial(own_connection, engine, self._connection.connection.driver_connection)
        return SqlStore(engine.dialect.name, connect, label=label)


def transaction_on(connection: Connection) -> Callable[[], AbstractContextManager[object]]:
    """For a step of a migration, which is in a transaction already unless it autocommits."""
    may_begin = database_of(connection.dialect.name).rewriter().has_transactional_ddl
    if not (may_begin and _compat.autocommits(connection)):  # On MySQL, BEGIN would unlock tables.
        return nullcontext

    is_open = False

    @contextmanager
    def transaction() -> Iterator[None]:
        nonlocal is_open
        if is_open:  # A COMMIT here would end the outer one, and release its locks.
            yield
            return
        connection.exec_driver_sql("BEGIN")
        is_open = True
        try:
            yield
        except BaseException:
            connection.exec_driver_sql("ROLLBACK")
            raise
        finally:
            is_open = False
        connection.exec_driver_sql("COMMIT")

    return transaction


def advance_counters(bind: Engine | Connection, metadata: MetaData) -> dict[str, int]:
    """Move every allocated key's sequence or counter past its table's rows, as after an import.

    Returns each counter's name with the highest key in its table, stray keys apart.
    """
    if isinstance(bind, Engine):
        with bind.begin() as connection:
            return advance_counters(connection, metadata)
    moved = {}
    for table in metadata.tables.values():
        for column in table.columns:
            counted = column.info.get(SOURCE)
            if isinstance(counted, Allocated) and inspect(bind).has_table(
                table.name, bind.schema_for_object(table)
            ):
                found = TableColumn.of(bind, column)
                top = bindings_of(bind).allocated(found, counted).advance()
                moved[found.counter_names()[0]] = top
    return moved
