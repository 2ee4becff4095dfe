"""Find a field's source of keys from the database that its row is saved to."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.apps import apps
from django.db import connections, models, router

from rowkey._databases import database_of
from rowkey._keys.sources import KeySource, wait_here
from rowkey._orm.binding import Bindings
from rowkey._orm.column import Column
from rowkey._orm.counted import STOCK, Allocated
from rowkey._runtime.fork import PerProcess
from rowkey._stores.sql import SqlStore
from rowkey.django import _compat
from rowkey.django._base import CountedField, Field, counted_fields, mend_backend

_bindings: PerProcess[dict[tuple[str, ...], Bindings]] = PerProcess(dict)


def bindings_of(connection: _compat.Connection) -> Bindings:
    # An alias is not enough: the test runner points it at other databases.
    settings = connection.settings_dict
    database = (connection.alias, settings["HOST"], settings["PORT"], settings["NAME"])
    known = _bindings.get()
    if database not in known:
        mend_backend(connection)
    return known.get(database) or known.setdefault(database, Bindings())


def source_of(connection: _compat.Connection, field: Field) -> KeySource[int]:
    counted = field._counted if isinstance(field, CountedField) else STOCK
    return bindings_of(connection).source(FieldColumn(connection, field), counted)


class FieldColumn(Column):
    def __init__(self, connection: _compat.Connection, field: Field, table: str = "") -> None:
        self._connection = connection
        self.database = database_of(connection.vendor)
        self.table_name = table or field.model._meta.db_table
        self.name, self.is_primary_key = str(field.column), field.primary_key
        self.wait = wait_here  # Django's async methods already run in a thread.

    def quoted(self) -> tuple[str, str]:
        quote = self._connection.ops.quote_name
        return quote(self.table_name), quote(self.name)

    def query(self, statement: str) -> Sequence[Sequence[Any]]:
        return _compat.query_unlogged(self._connection, statement)

    def execute(self, pieces: Sequence[str], rows: Sequence[Sequence[Any]]) -> Sequence[Any]:
        statement = "%s".join(piece.replace("%", "%%") for piece in pieces)
        with self._connection.cursor() as cursor:
            if len(rows) > 1:
                cursor.executemany(statement, rows)
                return []
            cursor.execute(statement, rows[0])
            return list(cursor.fetchall()) if cursor.description else []

    def location(self) -> str:
        return str(self._connection.settings_dict["NAME"])

    def server_store(self) -> SqlStore:
        template = self._connection.copy()
        template.settings_dict["OPTIONS"].pop("pool", None)
        label = f"{template.settings_dict['HOST']}/{self.location()}"
        return SqlStore(
            template.vendor, lambda: _compat.take_driver_connection(template.copy()), label=label
        )


def fields_in(
    alias: str | None, among: Sequence[type[models.Model]]
) -> Iterator[tuple[_compat.Connection, CountedField]]:
    """With `None`, each model's fields in the database that it is written to."""
    for model in among:
        for field in counted_fields(model):
            connection = connections[alias or router.db_for_write(model)]
            if router.allow_migrate_model(connection.alias, model):
                yield connection, field


def advance_counters(using: str | None = None) -> dict[str, int]:
    """Move every allocated key's sequence or counter past its table's rows, as after an import.

    `using` names one database; the default is the one that each model is written to. Returns each
    counter's name with the highest key in its table, stray keys apart.
    """
    moved = {}
    for connection, field in fields_in(using, apps.get_models()):
        if isinstance(field._counted, Allocated):
            column = FieldColumn(connection, field)
            keys = bindings_of(connection).allocated(column, field._counted)
            moved[column.counter_names()[0]] = keys.advance()
    return moved
