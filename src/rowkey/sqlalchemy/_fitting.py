"""Before a statement first runs, check that its tables' id columns are of the types declared."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from sqlalchemy import Column, Connection, Engine, Table, event
from sqlalchemy.sql import visitors

from rowkey.sqlalchemy import _compat
from rowkey.sqlalchemy._counters import TableColumn, bindings_of
from rowkey.sqlalchemy._types import IdType

OPERATION = "op.convert_key in place of the alter_column of it and of its foreign keys"
_CHECKED = "rowkey_checked"


@event.listens_for(IdType, "after_parent_attach", propagate=True)
def _when_a_column_has_one(column_type: IdType, column: Column[Any]) -> None:
    _watch_statements()


@cache
def _watch_statements() -> None:
    event.listen(Engine, "before_cursor_execute", _check)


def _check(
    connection: Connection,
    cursor: object,
    sql: str,
    parameters: object,
    context: Any,
    many: bool,
) -> None:
    compiled = getattr(context, "compiled", None)
    if compiled is None or _CHECKED in vars(compiled) or context.isddl:
        return
    fitting = bindings_of(connection).fitting
    for column in _id_columns(_compat.core_statement(compiled)):
        found, storage = (
            TableColumn.of(connection, column),
            column.type._storage(connection.dialect),
        )
        if (mark := (found.table_name, found.name, storage.form)) not in fitting:
            if context.isinsert or context.isupdate or context.isdelete:
                found.catalog.before_writing()
            storage.require_fit(found.catalog, OPERATION)
            fitting.add(mark)
    vars(compiled)[_CHECKED] = True  # Each engine has its own cache of these.


def _id_columns(statement: Any) -> Iterator[Any]:
    parts = (getattr(part, "table", part) for part in visitors.iterate(statement))
    for table in {part for part in parts if isinstance(part, Table)}:
        yield from (column for column in table.columns if isinstance(column.type, IdType))
