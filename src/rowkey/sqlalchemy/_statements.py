"""Give keys to the rows of Core and bulk statements, and notice the explicit ones.

This happens before a statement is compiled, since only then can it still be rewritten to let the
database assign the key.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import repeat
from typing import Any, TypeAlias

from sqlalchemy import (
    Column,
    ColumnClause,
    Connection,
    Engine,
    Insert,
    Select,
    Update,
    event,
    literal_column,
    select,
)
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.engine.default import DefaultExecutionContext
from sqlalchemy.exc import IntegrityError

from rowkey._databases.catalog import SequenceCatalog
from rowkey._keys.sources import KeySource
from rowkey._orm.allocated import ColumnKeys
from rowkey._orm.assigning import as_integer, look_first, skip_explicit, suspect
from rowkey._orm.counted import Allocated, Counted
from rowkey.errors import InvalidValueError
from rowkey.sqlalchemy import _compat
from rowkey.sqlalchemy._counters import SOURCE, TableColumn, source_of

Parameters: TypeAlias = list[Mapping[str, object]]

DEFAULT: ColumnClause[int] = literal_column("DEFAULT")
_NOTED = "rowkey_noted"


@cache
def watch_statements() -> None:
    event.listen(Engine, "before_execute", _before_execute, retval=True)
    event.listen(Engine, "handle_error", _after_error)


def note(connection: Connection, column: Column[Any], keys: Iterable[object]) -> None:
    """These keys are drawn or skipped already, so their INSERT need not ask the database again."""
    vars(connection).setdefault(_NOTED, {})[column] = {key for key in keys if type(key) is int}


def column_default(context: Any) -> int:
    """For an INSERT that `_before_execute` does not see, as inside a WITH clause."""
    column = _compat.defaulted_column(context)
    if not (keys := source_of(context.root_connection, column).many(1)):
        raise InvalidValueError(
            f"only the database may assign {column}, and this statement cannot be rewritten to let "
            "it: give the key as text('DEFAULT'), or grant USAGE on its sequence"
        )
    return keys[0]


def _key_columns(statement: Insert | Update) -> list[Column[Any]]:
    columns = _compat.written_table(statement).columns
    return [each for each in columns if isinstance(each, Column) and SOURCE in each.info]


def _before_execute(
    connection: Connection,
    executable: object,
    several: Parameters,
    one: Mapping[str, object],
    options: object,
) -> tuple[object, Parameters, Mapping[str, object]]:
    found = statement = _compat.insert_or_update(executable)
    if statement is None or not (columns := _key_columns(statement)):
        return executable, several, one
    rows = list(several) or [one]
    for column in columns:
        if isinstance(statement, Insert) and statement.select is not None:
            statement = _from_select(connection, statement, column)
        elif isinstance(column.info[SOURCE], Counted):
            statement, rows = _with_keys(connection, statement, column, rows)
    if statement is not found:
        executable = _compat.with_statement(executable, statement)
    return (executable, rows, {}) if len(rows) > 1 else (executable, [], rows[0])


def _with_keys(
    connection: Connection, statement: Insert | Update, column: Column[Any], rows: Parameters
) -> tuple[Insert | Update, Parameters]:
    values = _compat.values_of(statement, column, rows)
    missing = (
        [at for at, value in enumerate(values) if value is None] if statement.is_insert else []
    )
    noted = vars(connection).get(_NOTED, {}).get(column, ())
    explicit = [
        value
        for value in values
        if not (value is None or value is DEFAULT or (type(value) is int and value in noted))
    ]
    if not (missing or explicit):
        return statement, rows
    source = source_of(connection, column)
    if _compat.handles_conflicts(statement):
        look_first(source)
    skip_explicit(source, explicit)
    keys = source.many(len(missing))
    if missing and not keys:
        return _compat.with_values(statement, column, repeat(DEFAULT)), rows
    if _compat.has_several_values(statement):
        return _compat.with_values(statement, column, iter(keys)), rows
    name = _compat.parameter_name(statement, column)
    if any(isinstance(value, str) for value in explicit):
        # A batch's rows are matched to what it returns by their keys, which come back as numbers.
        rows = [{**row, name: as_integer(row[name])} if name in row else row for row in rows]
    for at, key in zip(missing, keys, strict=True):
        rows[at] = {**rows[at], name: key}
    return statement, rows


def _from_select(connection: Connection, statement: Insert, column: Column[Any]) -> Insert:
    """A default is called once for such a statement, and every row would get that one key."""
    names, declared = _compat.selected_names(statement), column.info[SOURCE]
    source: KeySource[Any] = (
        source_of(connection, column) if isinstance(declared, Allocated) else declared
    )
    if column.key in names:
        skip_explicit(source, [statement.select])
        return statement
    query, with_defaults = statement.select, statement.include_insert_from_select_defaults
    assert query is not None
    table = source.generated_by_database() if isinstance(source, ColumnKeys) else None
    if table or (not isinstance(declared, Allocated) and column.server_default is not None):
        others = [
            each for each in column.table.columns if each is not column and each.key not in names
        ]
        if not (with_defaults and any(each.default is not None for each in others)):
            return statement.from_select(names, query, include_defaults=False)
    catalog = TableColumn.of(connection, column).catalog
    if table and (sequence := table.sequence) and isinstance(catalog, SequenceCatalog):
        if sequence.takes_keys and catalog.may_draw(sequence):
            key: Any = literal_column(catalog.next_value(sequence))
            is_plain = isinstance(query, Select) and not _compat.is_distinct(query)
            rows = query if isinstance(query, Select) and is_plain else select(query.subquery())
            return statement.from_select([*names, column.key], rows.add_columns(key))
    elif not with_defaults and column.nullable:
        return statement
    raise InvalidValueError(
        f"INSERT ... SELECT cannot give each row a key of its own for {column}, since the database "
        "does not make these keys: select the rows and insert them as a list, or select a key too"
    )


def _after_error(failure: ExceptionContext) -> None:
    context, connection = failure.execution_context, failure.connection
    is_conflict = isinstance(failure.sqlalchemy_exception, IntegrityError)
    if is_conflict and connection and isinstance(context, DefaultExecutionContext):
        statement = _compat.insert_or_update(context.invoked_statement)
        for column in _key_columns(statement) if statement is not None else ():
            if isinstance(column.info[SOURCE], Allocated):
                suspect(source_of(connection, column))
