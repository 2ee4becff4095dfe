"""Find a field's counter from the database that its row is saved to."""

from contextlib import closing
from functools import partial
from typing import Any

from django.apps import apps
from django.db import connections, router

from rowkey import orm
from rowkey.allocation.allocator import Allocator
from rowkey.runtime.fork import PerProcess
from rowkey.stores.sql import SqlStore

_databases: PerProcess[dict[tuple[Any, ...], orm.DatabaseKeys]] = PerProcess(dict)


def dialect_of(connection: Any) -> str:
    vendor: str = connection.vendor
    return "mssql" if vendor == "microsoft" else vendor


def counted_fields(model: Any) -> list[Any]:
    """Those in the model's own table."""
    return [field for field in model._meta.local_concrete_fields if hasattr(field, "declared")]


def keys_of(connection: Any, field: Any) -> orm.ColumnKeys:
    # An alias is not enough: the test runner points it at other databases.
    settings = connection.settings_dict
    database = (connection.alias, settings["HOST"], settings["PORT"], settings["NAME"])
    databases = _databases.get()
    keys = databases.get(database) or databases.setdefault(database, orm.DatabaseKeys())
    name, counted = _counter_name(field), field.counted
    return keys.known(name, counted) or keys.open(name, counted, _Access(connection, field))


def _counter_name(field: Any) -> str:
    return orm.counter_name(field.model._meta.db_table, field.column, field.primary_key)


class _Access:
    def __init__(self, connection: Any, field: Any) -> None:
        self._connection, self._field = connection, field
        # Django's async methods already run in a thread.
        self.wait: orm.Wait = orm.wait_here

    def open_allocator(self) -> Allocator:
        connection = self._connection
        name = str(connection.settings_dict["NAME"])
        if connection.vendor == "sqlite":
            return orm.sqlite_allocator(self._row("PRAGMA database_list")[2], name)
        template = connection.copy()
        template.settings_dict["OPTIONS"].pop("pool", None)
        dialect = dialect_of(connection)
        label = f"{connection.settings_dict['HOST']}/{name}"
        return Allocator(SqlStore(dialect, partial(_own_connection, template), label=label))

    def highest_key(self) -> int | None:
        quote = self._connection.ops.quote_name
        table, column = quote(self._field.model._meta.db_table), quote(self._field.column)
        if self._connection.vendor == "sqlite":
            # Take the write lock, so that no other writer's rows are missed.
            self._row(f"UPDATE {table} SET {column} = {column} WHERE 0")
        highest: int | None = self._row(f"SELECT MAX({column}) FROM {table}")[0]
        return highest

    def _row(self, statement: str) -> Any:
        """Unlogged, or `assertNumQueries` would depend on which test came first."""
        connection = self._connection
        connection.validate_no_broken_transaction()
        connection.ensure_connection()
        with connection.wrap_database_errors, closing(connection.create_cursor()) as cursor:
            cursor.execute(statement)
            return cursor.fetchone()


def _own_connection(template: Any) -> Any:
    wrapper = template.copy()
    wrapper.connect()
    connection, wrapper.connection = wrapper.connection, None
    return connection


def advance_counters(using: str | None = None) -> dict[str, int]:
    """Move every allocated key's counter past its table's rows, as after an import.

    `using` names one database; the default is the one that each model is written to. Returns each
    counter's name with the highest key in its table. Restart the writers afterwards.
    """
    moved = {}
    for model in apps.get_models():
        for field in counted_fields(model):
            connection = connections[using or router.db_for_write(model)]
            if not field.counted.snowflake and router.allow_migrate_model(connection.alias, model):
                top = moved[_counter_name(field)] = _Access(connection, field).highest_key() or 0
                keys_of(connection, field).advance(top)
    return moved
