"""Every private name of Django, and of the packages around it, that we touch.

Django tells a field neither the database that a row is going to nor lets it demand an INSERT, so
there is no public way to these. A test checks each against the installed version.
"""

from collections.abc import Callable
from functools import cache, wraps
from importlib import import_module
from typing import Any, TypeAlias

from django.db import models, router
from django.db.backends.base.base import BaseDatabaseWrapper

Connection: TypeAlias = BaseDatabaseWrapper
SaveTable: TypeAlias = Callable[
    [Callable[[bool], bool], models.Model, type[models.Model], str, bool, bool], bool
]


def around_save_table(model: type[models.Model], hook: SaveTable) -> None:
    """Call `hook` in place of saving one of the tables of such an object.

    It takes a function that saves (and can be told to insert), the object, the table's model, the
    database's alias, whether an INSERT was demanded, and whether an UPDATE was.
    """
    if hasattr(model, "_rowkey_saves"):
        return
    model._rowkey_saves = True  # type: ignore[attr-defined]
    own = vars(model).get("_save_table")

    def _save_table(
        self: Any,
        raw: bool = False,
        cls: Any = None,
        force_insert: Any = False,
        force_update: bool = False,
        using: str = "",
        update_fields: Any = None,
    ) -> bool:
        original = own.__get__(self) if own else super(model, self)._save_table

        def save(insert: bool) -> bool:
            return bool(
                original(raw, cls, force_insert or insert, force_update, using, update_fields)
            )

        return hook(save, self, cls, using, bool(force_insert), bool(force_update or update_fields))

    model._save_table = _save_table  # type: ignore[attr-defined]


def written_to(queryset: Any) -> str:
    """The alias of the database that a queryset would write to."""
    alias: str = queryset._db or router.db_for_write(queryset.model, **queryset._hints)
    return alias


def take_driver_connection(wrapper: Any) -> Any:
    """Connect with a wrapper's settings, and keep the driver's connection from it."""
    wrapper.connect()
    connection, wrapper.connection = wrapper.connection, None
    return connection


@cache
def keep_bytes_whole_on_sql_server() -> None:
    """With GROUP BY, mssql-django declares bytes as `VARBINARY`, which keeps only the first."""
    cursor = import_module("mssql.base").CursorWrapper
    declare = cursor._as_sql_type

    @wraps(declare)
    def _as_sql_type(self: object, kind: type, value: object) -> str:
        declared: str = declare(self, kind, value)
        is_cut = declared == "VARBINARY" and isinstance(value, bytes) and len(value) == 16
        return "VARBINARY(16)" if is_cut else declared

    cursor._as_sql_type = _as_sql_type
