"""Every private or version-dependent name of SQLAlchemy and Alembic that we touch.

A test checks each against the installed versions.
"""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from functools import wraps
from importlib import import_module
from typing import Any, NoReturn, Self, TypeVar

from sqlalchemy import (
    BindParameter,
    Column,
    Connection,
    ForeignKey,
    FromClause,
    Identity,
    Insert,
    Null,
    Select,
    StatementLambdaElement,
    Update,
    util,
)
from sqlalchemy.orm import FromStatement, MappedColumn

from rowkey.errors import MissingExtraError

Result = TypeVar("Result")


def await_in_greenlet(awaitable: Awaitable[Result]) -> Result:
    """From the greenlet in which an async session runs its synchronous code."""
    wait: Callable[[Awaitable[Result]], Result] = getattr(util, "await_", None) or util.await_only
    return wait(awaitable)  # It was renamed in SQLAlchemy 2.1.


async def in_greenlet(job: Callable[[], Result]) -> Result:
    return await util.greenlet_spawn(job)


def leave_out_of_init(column: MappedColumn[Any]) -> None:
    """As `init=False`, which a dataclass needs but any other class refuses as an argument."""
    column._attribute_options = column._attribute_options._replace(dataclasses_init=False)


def load_alembic_support() -> None:
    """An older Alembic still runs migrations, and only its autogenerate is refused."""
    import alembic.util
    from alembic.autogenerate import comparators

    for operations in ("_carrying", "_conversion", "_filling"):
        import_module(f"rowkey.sqlalchemy.{operations}")
    if hasattr(alembic.util, "DispatchPriority"):
        import_module("rowkey.sqlalchemy._migrations")
        return

    @comparators.dispatch_for("schema")
    def refuse(*arguments: object) -> NoReturn:
        raise MissingExtraError('autogenerate needs a newer Alembic: pip install "alembic>=1.18"')


def hide_tables(autogenerate: Any, names: set[str]) -> None:
    """Keep Alembic's autogenerate from seeing these tables."""
    autogenerate._name_filters.append(lambda name, kind, _: not (kind == "table" and name in names))


def after_linking(hook: Callable[[Column[Any], Column[Any]], None]) -> None:
    """Call it with each foreign key's column and its parent, whichever is declared first."""
    link = ForeignKey._set_target_column

    @wraps(link)
    def _set_target_column(self: ForeignKey, column: Column[Any]) -> None:
        link(self, column)
        hook(self.parent, column)

    ForeignKey._set_target_column = _set_target_column  # type: ignore[method-assign]


def for_each_referrer(column: Column[Any], hook: Callable[[Column[Any]], None]) -> None:
    column._setup_on_memoized_fks(lambda key: hook(key.parent))


def core_statement(compiled: Any) -> object:
    """With the joins that the ORM has added to it."""
    return getattr(compiled.compile_state, "statement", compiled.statement)


def autocommits(connection: Connection) -> bool:
    return connection._is_autocommit_isolation()


def defaulted_column(context: Any) -> Column[Any]:
    """The column whose default is being called."""
    column: Column[Any] = getattr(context.current_column, "original", context.current_column)
    return column  # In an INSERT of several VALUES, each row has a stand-in for it.


def insert_or_update(executable: Any) -> Insert | Update | None:
    """The statement itself, from inside `lambda_stmt` or `from_statement` too."""
    if isinstance(executable, StatementLambdaElement):
        executable = executable._resolved
    if isinstance(executable, FromStatement):
        executable = executable.element
    return executable if isinstance(executable, Insert | Update) else None


def with_statement(executable: Any, statement: Insert | Update) -> object:
    """What `insert_or_update` was given, around another statement."""
    if not isinstance(executable, FromStatement):
        return statement
    copy = executable._generate()
    copy.element = statement
    return copy


def written_table(statement: Insert | Update) -> FromClause:
    """A bulk statement of the ORM runs once for each table of its class."""
    notes = statement._annotations
    noted = notes.get("_emit_insert_table", notes.get("_emit_update_table", statement.table))
    table: FromClause = noted._deannotate()
    return table


def has_several_values(statement: Insert | Update) -> bool:
    return bool(statement._multi_values)


def values_of(
    statement: Insert | Update, column: Column[Any], rows: list[Mapping[str, object]]
) -> list[object]:
    """What each row gives for the column: a value, an SQL expression, or `None`."""
    if statement._multi_values:
        listed = [row for batch in statement._multi_values for row in batch]
        return [_plain(_in_row(row, column)) for row in listed]
    name, shared = parameter_name(statement, column), _plain(_own_value(statement, column))
    return [row.get(name, shared) for row in rows]


def parameter_name(statement: Insert | Update, column: Column[Any]) -> str:
    """Under which the rows that it is executed with give the column's value."""
    given = _own_value(statement, column)
    return given.key if isinstance(given, BindParameter) and not given.unique else str(column.key)


def with_values(
    statement: Insert | Update, column: Column[Any], values: Iterator[object]
) -> Insert | Update:
    """With the next of those for the column, in each row of the statement's own that has none."""
    if not statement._multi_values:
        return statement.values({column: next(values)})

    def filled(row: object) -> object:
        has_one = _plain(_in_row(row, column)) is not None
        return row if has_one else _by_name(row, column) | {column.key: next(values)}

    copy: Any = statement._generate()
    copy._multi_values = tuple(list(map(filled, batch)) for batch in statement._multi_values)
    changed: Insert = copy
    return changed


def _own_value(statement: Insert | Update, column: Column[Any]) -> object:
    ordered = getattr(statement, "_ordered_values", None)  # Before SQLAlchemy 2.1.
    given = statement._values or dict(ordered or ())
    return _in_row(given, column) if given else None


def _by_name(row: Any, column: Column[Any]) -> dict[str, object]:
    pairs = (
        row.items() if isinstance(row, Mapping) else zip(column.table.columns, row, strict=False)
    )
    return {str(getattr(key, "key", key)): value for key, value in pairs}


def _in_row(row: object, column: Column[Any]) -> object:
    return _by_name(row, column).get(str(column.key))


def _plain(value: object) -> object:
    if isinstance(value, BindParameter):
        return value.effective_value
    return None if isinstance(value, Null) else value


def handles_conflicts(statement: Insert | Update) -> bool:
    """Whether it has ON CONFLICT or ON DUPLICATE KEY, or a prefix such as IGNORE or OR REPLACE."""
    return statement._post_values_clause is not None or bool(statement._prefixes)


def selected_names(statement: Insert) -> list[str]:
    """The columns that an INSERT ... SELECT fills."""
    return [getattr(name, "key", name) for name in statement._select_names or ()]


def is_distinct(query: Select[Any]) -> bool:
    return bool(query._distinct)


class IdentityWithoutAutoincrement(Identity):
    """SQLAlchemy refuses that pair, and with autoincrement MySQL would get a generator."""

    def _set_parent(self, parent: Any, **options: Any) -> None:
        autoincrement, parent.autoincrement = parent.autoincrement, "auto"
        try:
            super()._set_parent(parent, **options)
        finally:
            parent.autoincrement = autoincrement

    def _copy(self, **options: Any) -> Self:
        return type(self)()
