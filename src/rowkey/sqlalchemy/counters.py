"""Find a column's counter from the connection that its row is inserted on."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any
from urllib.parse import unquote

from sqlalchemy import Column, Connection, Engine, MetaData, false, func, inspect, select, text

from rowkey import orm
from rowkey.allocation.allocator import Allocator
from rowkey.runtime.fork import PerProcess
from rowkey.sqlalchemy.connections import own_connection, wait_off_the_loop
from rowkey.stores.sql import SqlStore

MAKER = "rowkey"
"""The entry in a key column's `info` that says how its keys are made."""


def keys_of(connection: Connection, column: Column[Any]) -> orm.ColumnKeys:
    # On the pool, because `dispose` makes a new one, and then it may be another database.
    attributes = connection.engine.pool.__dict__
    databases = attributes.get(MAKER) or attributes.setdefault(MAKER, PerProcess(orm.DatabaseKeys))
    database: orm.DatabaseKeys = databases.get()
    name, counted = _counter_name(connection, column), column.info[MAKER]
    return database.known(name, counted) or database.open(
        name, counted, _Access(connection, column)
    )


def _counter_name(connection: Connection, column: Column[Any]) -> str:
    schema, table = connection.schema_for_object(column.table), column.table.name
    return orm.counter_name(
        f"{schema}.{table}" if schema else table, column.name, column.primary_key
    )


class _Access:
    def __init__(self, connection: Connection, column: Column[Any]) -> None:
        self._connection, self._column = connection, column
        self.wait: orm.Wait = wait_off_the_loop if connection.dialect.is_async else orm.wait_here

    def open_allocator(self) -> Allocator:
        engine = self._connection.engine
        if engine.dialect.name == "sqlite":
            [(_, _, file), *_] = self._connection.execute(text("PRAGMA database_list")).all()
            return orm.sqlite_allocator(file, unquote(str(engine.url)))
        label = f"{engine.url.host or ''}/{engine.url.database or ''}"
        connect = partial(own_connection, engine, self._connection.connection.driver_connection)
        return Allocator(SqlStore(engine.dialect.name, connect, label=label))

    def highest_key(self) -> int | None:
        column = self._column
        if self._connection.dialect.name == "sqlite":
            # Take the write lock, so that no other writer's rows are missed.
            self._connection.execute(column.table.update().where(false()).values({column: column}))
        top: int | None = self._connection.scalar(select(func.max(column)))
        return top


def column_default(context: Any) -> int:
    column = context.current_column
    column = getattr(column, "original", column)  # In an INSERT of several VALUES.
    known = context.__dict__.setdefault("rowkey_keys", {})
    if column not in known:
        known[column] = keys_of(context.root_connection, column)
        skip_past_explicit_keys(context)  # One statement may mix them with defaults.
    key: int = known[column].many(1)[0]
    return key


def skip_past_explicit_keys(context: Any) -> None:
    """Once for a statement, however many pages it is sent in."""
    if "rowkey_seen" not in context.__dict__:
        context.rowkey_seen = True
        for column, names in _bound_key_columns(context.compiled):
            values = [row[name] for name in names for row in context.compiled_parameters]
            keys_of(context.root_connection, column).skip_past(orm.highest(values))


def _bound_key_columns(compiled: Any) -> list[tuple[Column[Any], list[str]]]:
    """The allocated columns that a statement writes, each with the names of its parameters."""
    found: list[tuple[Column[Any], list[str]]] | None = compiled.__dict__.get("rowkey_columns")
    if found is None:
        table = compiled.dml_compile_state.dml_table if compiled.dml_compile_state else None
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
        column
        for column in columns
        if isinstance(maker := getattr(column, "info", {}).get(MAKER), orm.Counted)
        and not maker.snowflake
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
                top = moved[_counter_name(bind, column)] = _Access(bind, column).highest_key() or 0
                keys_of(bind, column).advance(top)
    return moved
