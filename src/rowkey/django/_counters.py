"""Find a field's source of keys from the database that its row is saved to."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import Any

from django.apps import apps
from django.db import connections, router

from rowkey._databases import database_of
from rowkey._keys.sources import KeySource, wait_here
from rowkey._orm.binding import Allocated, Bindings
from rowkey._orm.column import Column, counter_name
from rowkey._runtime.fork import PerProcess
from rowkey._stores.sql import SqlStore
from rowkey.django import _compat
from rowkey.django._base import CountedField, counted_fields

_bindings: PerProcess[dict[tuple[str, ...], Bindings]] = PerProcess(dict)


def bindings_of(connection: _compat.Connection) -> Bindings:
    # An alias is not enough: the test runner points it at other databases.
    settings = connection.settings_dict
    database = (connection.alias, settings["HOST"], settings["PORT"], settings["NAME"])
    known = _bindings.get()
    return known.get(database) or known.setdefault(database, Bindings())


def source_of(connection: _compat.Connection, field: CountedField) -> KeySource[int]:
    column = partial(FieldColumn, connection, field)
    return bindings_of(connection).source(_counter_name(field), field._counted, column)


def _counter_name(field: CountedField) -> str:
    return counter_name(field.model._meta.db_table, str(field.column), field.primary_key)


class FieldColumn(Column):
    def __init__(self, connection: _compat.Connection, field: CountedField) -> None:
        database, quote = database_of(connection.vendor), connection.ops.quote_name
        self._connection = connection
        self.counter_name = _counter_name(field)
        self.catalog = database.catalog()(
            database, self._query, quote(field.model._meta.db_table), quote(str(field.column))
        )
        self.location = str(connection.settings_dict["NAME"])
        self.wait = wait_here  # Django's async methods already run in a thread.

    def server_store(self) -> SqlStore:
        template = self._connection.copy()
        template.settings_dict["OPTIONS"].pop("pool", None)
        label = f"{template.settings_dict['HOST']}/{self.location}"
        return SqlStore(
            template.vendor, lambda: _compat.take_driver_connection(template.copy()), label=label
        )

    def _query(self, statement: str) -> Sequence[Sequence[Any]]:
        """Unlogged, or `assertNumQueries` would depend on which test came first."""
        connection = self._connection
        connection.validate_no_broken_transaction()
        connection.ensure_connection()
        with connection.wrap_database_errors, closing(connection.create_cursor()) as cursor:
            cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []


def advance_counters(using: str | None = None) -> dict[str, int]:
    """Move every allocated key's counter past its table's rows, as after an import.

    `using` names one database; the default is the one that each model is written to. Returns each
    counter's name with the highest key in its table. Restart the writers afterwards.
    """
    moved = {}
    for model in apps.get_models():
        for field in counted_fields(model):
            connection = connections[using or router.db_for_write(model)]
            is_there = router.allow_migrate_model(connection.alias, model)
            if isinstance(field._counted, Allocated) and is_there:
                column = FieldColumn(connection, field)
                moved[column.counter_name] = bindings_of(connection).advance(column, field._counted)
    return moved
