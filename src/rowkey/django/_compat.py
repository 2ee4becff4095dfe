"""Every private name of Django, and of the packages around it, that we touch.

Django tells a field neither the database that a row is going to nor lets it demand an INSERT, so
there is no public way to these. A test checks each against the installed version.
"""

from collections.abc import Callable, Sequence
from functools import cache, wraps
from importlib import import_module
from typing import Any, NamedTuple, Protocol, TypeAlias

from django.db import models, router
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.constants import OnConflict
from django.db.models.sql import compiler

Connection: TypeAlias = BaseDatabaseWrapper
Fields: TypeAlias = "list[models.Field[Any, Any]]"
Rows: TypeAlias = Sequence[Sequence[object]]


class SaveTable(Protocol):
    """Stands in for saving one of an object's tables. `save(True)` demands an INSERT.

    Both return whether a row was updated.
    """

    def __call__(
        self,
        save: Callable[[bool], bool],
        row: models.Model,
        model: type[models.Model],
        using: str,
        must_insert: bool,
        must_update: bool,
    ) -> bool: ...


class Insert(Protocol):
    """Stands in for one INSERT. `insert` takes the fields to return, and gives their rows."""

    def __call__(
        self,
        insert: Callable[[Fields], Rows],
        objects: list[models.Model],
        fields: Fields,
        returning: Fields,
        updates_conflicts: bool,
    ) -> Rows: ...


def around_save_table(model: type[models.Model], hook: SaveTable) -> None:
    if hasattr(model, "_rowkey_saves"):
        return
    model._rowkey_saves = True  # type: ignore[attr-defined]
    own = vars(model).get("_save_table")

    def _save_table(
        self: Any,
        raw: bool = False,
        cls: Any = None,
        force_insert: object = False,
        force_update: bool = False,
        using: str = "",
        update_fields: object = None,
    ) -> bool:
        original = own.__get__(self) if own else super(model, self)._save_table

        def save(insert: bool) -> bool:
            forced = force_insert or insert
            return bool(original(raw, cls, forced, force_update, using, update_fields))

        return hook(save, self, cls, using, bool(force_insert), bool(force_update or update_fields))

    model._save_table = _save_table  # type: ignore[attr-defined]


def around_inserts_that_return(hook: Insert) -> None:
    original = models.QuerySet._insert  # type: ignore[attr-defined]

    @wraps(original)
    def _insert(
        self: object,
        objs: list[models.Model],
        fields: Fields,
        returning_fields: "Fields | None" = None,
        *arguments: object,
        **options: object,
    ) -> object:
        def insert(returning: "Fields | None") -> Any:
            return original(self, objs, fields, returning, *arguments, **options)

        if returning_fields is None:
            return insert(None)
        updates = options.get("on_conflict") is OnConflict.UPDATE
        return hook(insert, objs, fields, returning_fields, updates)

    models.QuerySet._insert = _insert  # type: ignore[attr-defined]


class Running(NamedTuple):
    writes: bool


def running(connection: Connection) -> Running | None:
    """The ORM's statement that is being compiled in order to be run, and not only printed."""
    return vars(connection).get("rowkey_running")


@cache
def note_running_statements() -> None:
    writers = compiler.SQLInsertCompiler, compiler.SQLUpdateCompiler, compiler.SQLDeleteCompiler
    reading, writing = Running(writes=False), Running(writes=True)

    def noting(execute: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(execute)
        def execute_sql(self: Any, *arguments: object, **options: object) -> object:
            state = vars(self.connection)
            outer = state.get("rowkey_running")
            state["rowkey_running"] = writing if isinstance(self, writers) else reading
            try:
                return execute(self, *arguments, **options)
            finally:
                state["rowkey_running"] = outer

        return execute_sql

    for each in (compiler.SQLCompiler, compiler.SQLInsertCompiler):
        each.execute_sql = noting(each.execute_sql)  # type: ignore[method-assign]


def can_undo(editor: Any) -> bool:
    """Whether an error rolls the whole migration back."""
    return bool(editor.atomic_migration)


def written_to(queryset: Any) -> str:
    """The alias of the database that a queryset would write to."""
    alias: str = queryset._db or router.db_for_write(queryset.model, **queryset._hints)
    return alias


def take_driver_connection(wrapper: Any) -> Any:
    """Connect with a wrapper's settings, and keep the driver's connection from it."""
    wrapper.connect()
    connection, wrapper.connection = wrapper.connection, None
    return connection


def query_unlogged(connection: Connection, statement: str) -> list[Any]:
    """Logged, it would make `assertNumQueries` differ from the stock key's.

    The cursor still comes from the backend, which may set a tenant's `search_path` first.
    """
    connection.validate_no_broken_transaction()
    with connection.cursor() as wrapper, connection.wrap_database_errors:
        wrapper.cursor.execute(statement)
        return list(wrapper.cursor.fetchall()) if wrapper.cursor.description else []


@cache
def mend_mssql_django(has_no_identity: Callable[[object], bool]) -> None:
    cursor = import_module("mssql.base").CursorWrapper
    inserts = import_module("mssql.compiler").SQLInsertCompiler
    declare, allow_explicit_key = cursor._as_sql_type, inserts.fix_auto

    def _as_sql_type(self: object, kind: type, value: object) -> str:
        """With GROUP BY it declares bytes as `VARBINARY`, which keeps only the first."""
        declared: str = declare(self, kind, value)
        is_cut = declared == "VARBINARY" and isinstance(value, bytes) and len(value) == 16
        return "VARBINARY(16)" if is_cut else declared

    def fix_auto(self: object, sql: object, options: Any, *arguments: object) -> object:
        """It sets IDENTITY_INSERT for every auto field, which fails without an identity."""
        if has_no_identity(options.auto_field):
            return sql
        return allow_explicit_key(self, sql, options, *arguments)

    cursor._as_sql_type, inserts.fix_auto = _as_sql_type, fix_auto
