"""Find a column's source of keys from the connection that its row is inserted on."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any
from urllib.parse import unquote

from sqlalchemy import Column, Connection, Engine, MetaData, inspect

from rowkey._databases import database_of
from rowkey._keys.sources import KeySource, wait_here
from rowkey._orm import column as described
from rowkey._orm.assigning import skip_explicit
from rowkey._orm.binding import Allocated, Bindings
from rowkey._runtime.fork import PerProcess
from rowkey._stores.sql import SqlStore
from rowkey.sqlalchemy import _compat
from rowkey.sqlalchemy._connections import own_connection, wait_off_the_loop

SOURCE = "rowkey"
"""The entry in a key column's `info` that holds its `KeySource`."""


def bindings_of(connection: Connection) -> Bindings:
    # On the pool, because `dispose` makes a new one, and then it may be another database.
    attributes = vars(connection.engine.pool)
    bindings: PerProcess[Bindings] = attributes.get(SOURCE) or attributes.setdefault(
        SOURCE, PerProcess(Bindings)
    )
    return bindings.get()


def source_of(connection: Connection, column: Column[Any]) -> KeySource[int]:
    name, describe = _counter_name(connection, column), partial(TableColumn, connection, column)
    return bindings_of(connection).source(name, column.info[SOURCE], describe)


def _counter_name(connection: Connection, column: Column[Any]) -> str:
    schema, table = connection.schema_for_object(column.table), column.table.name
    return described.counter_name(
        f"{schema}.{table}" if schema else table, column.name, column.primary_key
    )


class TableColumn(described.Column):
    def __init__(self, connection: Connection, column: Column[Any]) -> None:
        database, preparer = (
            database_of(connection.dialect.name),
            connection.dialect.identifier_preparer,
        )
        schema, table = (
            connection.schema_for_object(column.table),
            preparer.quote(column.table.name),
        )
        self._connection = connection
        self.counter_name = _counter_name(connection, column)
        self.catalog = database.catalog()(
            database,
            self._query,
            f"{preparer.quote_schema(schema)}.{table}" if schema else table,
            preparer.quote(column.name),
        )
        self.location = unquote(str(connection.engine.url))
        self.wait = wait_off_the_loop if connection.dialect.is_async else wait_here

    def server_store(self) -> SqlStore:
        engine = self._connection.engine
        label = f"{engine.url.host or ''}/{engine.url.database or ''}"
        connect = partial(own_connection, engine, self._connection.connection.driver_connection)
        return SqlStore(engine.dialect.name, connect, label=label)

    def _query(self, statement: str) -> Sequence[Sequence[Any]]:
        result = self._connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else []


def column_default(context: Any) -> int:
    column = context.current_column
    column = getattr(column, "original", column)  # In an INSERT of several VALUES.
    known = context.__dict__.setdefault("rowkey_keys", {})
    if column not in known:
        known[column] = source_of(context.root_connection, column)
        skip_past_explicit_keys(context)  # One statement may mix them with defaults.
    key: int = known[column].many(1)[0]
    return key


def skip_past_explicit_keys(context: Any) -> None:
    """Once for a statement, however many pages it is sent in."""
    if "rowkey_seen" not in context.__dict__:
        context.rowkey_seen = True
        for column, names in _bound_key_columns(context.compiled):
            values = [row[name] for name in names for row in context.compiled_parameters]
            skip_explicit(source_of(context.root_connection, column), values)


def _bound_key_columns(compiled: Any) -> list[tuple[Column[Any], list[str]]]:
    """The allocated columns that a statement writes, each with the names of its parameters."""
    found: list[tuple[Column[Any], list[str]]] | None = compiled.__dict__.get("rowkey_columns")
    if found is None:
        table = _compat.written_table(compiled)
        found = compiled.__dict__["rowkey_columns"] = [
            (column, names)
            for column in _allocated_columns(getattr(table, "columns", ()))
            if (names := _parameter_names(compiled, column))
        ]
    return found


def _parameter_names(compiled: Any, column: Column[Any]) -> list[str]:
    pattern = re.compile(rf"{re.escape(column.key)}(_m\d+)?")
    return [name for name in compiled.bind_names.values() if pattern.fullmatch(name)]


def _allocated_columns(columns: Iterable[Any]) -> list[Column[Any]]:
    return [
        each for each in columns if isinstance(getattr(each, "info", {}).get(SOURCE), Allocated)
    ]


def advance_counters(bind: Engine | Connection, metadata: MetaData) -> dict[str, int]:
    """Move every allocated key's counter past its table's rows, as after an import.

    Returns each counter's name with the highest key in its table. Restart the writers afterwards.
    """
    if isinstance(bind, Engine):
        with bind.begin() as connection:
            return advance_counters(connection, metadata)
    moved = {}
    for table in metadata.tables.values():
        for column in _allocated_columns(table.columns):
            if inspect(bind).has_table(table.name, bind.schema_for_object(table)):
                found = TableColumn(bind, column)
                moved[found.counter_name] = bindings_of(bind).advance(found, column.info[SOURCE])
    return moved
