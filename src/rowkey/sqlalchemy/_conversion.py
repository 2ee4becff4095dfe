"""`op.convert_key`, and the refusal of an `alter_column` that would damage a key."""

from __future__ import annotations

from copy import copy
from functools import wraps
from typing import Any

from alembic.operations import MigrateOperation, Operations
from alembic.operations.base import AbstractOperations
from alembic.operations.ops import AlterColumnOp, ModifyTableOps, UpgradeOps
from sqlalchemy import Uuid
from sqlalchemy.types import TypeEngine, to_instance

from rowkey._databases.types import ColumnType, Form
from rowkey._keys import spellings
from rowkey._orm.conversion import KeyChange
from rowkey._orm.storage import Storage
from rowkey.errors import InvalidValueError
from rowkey.sqlalchemy._counters import TableColumn, transaction_on
from rowkey.sqlalchemy._fitting import OPERATION
from rowkey.sqlalchemy._operations import live_connection
from rowkey.sqlalchemy._types import IdType

TypeLike = TypeEngine[Any] | type[TypeEngine[Any]]


@Operations.register_operation("convert_key")
class ConvertKey(MigrateOperation):
    def __init__(self, step: AlterColumnOp) -> None:
        self.step = step

    @classmethod
    def convert_key(
        cls,
        operations: Operations,
        table: str,
        column: str = "id",
        *,
        type_: TypeLike,
        existing_type: TypeLike | None = None,
        schema: str | None = None,
    ) -> None:
        """Change a key's type, and rewrite each value in the new spelling, with its foreign keys.

        It converts between a UUID, a ULID and a TypeID of any prefix, and between the plain and
        compact forms of each kind. To reverse it, call it with the old type. `existing_type` is
        needed only to convert to a plain text column.
        """
        step = AlterColumnOp(
            table, column, schema=schema, existing_type=existing_type, modify_type=type_
        )
        operations.invoke(cls(step))


@Operations.implementation_for(ConvertKey)
def _convert(operations: Operations, conversion: ConvertKey) -> None:
    transaction = transaction_on(live_connection(operations, "convert_key"))
    _change(operations, conversion.step).convert(transaction)


def _column(operations: AbstractOperations, step: AlterColumnOp) -> TableColumn:
    connection = operations.migration_context.connection
    assert connection is not None
    return TableColumn(connection, step.schema, step.table_name, step.column_name, False)


def _change(operations: AbstractOperations, step: AlterColumnOp) -> KeyChange:
    dialect = operations.migration_context.dialect
    old, new = to_instance(step.existing_type), to_instance(step.modify_type)

    def storage(column_type: TypeEngine[Any]) -> Storage | None:
        return column_type._storage(dialect) if isinstance(column_type, IdType) else None

    printed = None
    if operations.migration_context.as_sql:
        printed = ColumnType(old.compile(dialect) if step.existing_type else "")
    catalog = _column(operations, step).catalog
    return KeyChange(
        catalog, storage(old), storage(new), new.compile(dialect), OPERATION, printed=printed
    )


def _is_about_ids(operations: AbstractOperations, step: AlterColumnOp) -> bool:
    """Autogenerate writes the old type as the database has it, which does not say if it is ours."""
    old, new = to_instance(step.existing_type), to_instance(step.modify_type)
    if step.modify_type is None or step.kw.get("postgresql_using"):
        return False
    if isinstance(old, IdType) or isinstance(new, IdType):
        return True
    if not isinstance(new, Uuid) or operations.migration_context.as_sql:
        return False
    column = _column(operations, step).catalog
    if (real := column.column_type()) and real.form is Form.TEXT:
        return spellings.is_some_id(column.any_value())
    return real is not None and real.form in (Form.BYTES, Form.INTEGER)


def _guarded(operations: AbstractOperations, step: AlterColumnOp) -> AlterColumnOp:
    """What is left for Alembic to do. It would not change a key's foreign keys with it."""
    change, is_printed = _change(operations, step), operations.migration_context.as_sql
    if not change.real.name:
        return step
    if not (change.keeps_values() or (not is_printed and change.is_empty())):
        raise change.refusal()
    if is_printed or not (change.has_new_type or change.can_convert):
        return step
    if not change.has_new_type:
        change.convert(transaction_on(operations.get_bind()))
    rest = copy(step)
    rest.existing_type, rest.modify_type = step.modify_type, None
    return rest


_invoke = AbstractOperations.invoke


@wraps(_invoke)
def _invoke_safely(self: AbstractOperations, operation: Any) -> Any:
    if isinstance(operation, AlterColumnOp) and _is_about_ids(self, operation):
        operation = _guarded(self, operation)
    return _invoke(self, operation)


AbstractOperations.invoke = _invoke_safely  # type: ignore[method-assign]


def holds_another_kind(column: TableColumn, storage: Storage) -> bool:
    """For autogenerate. Two prefixes of one length have the same column, so a row must tell."""
    if not (real := column.catalog.column_type()):
        return False
    if not storage.fits(real) or real.form is not Form.TEXT:
        return not storage.fits(real)
    try:
        storage.read(column.catalog.any_value())
    except InvalidValueError:
        return True
    return False


def move_to_front(upgrade: UpgradeOps) -> None:
    """A change of an id's type may be refused, and not every database can undo the steps before."""
    first: list[MigrateOperation] = []
    for table in [each for each in upgrade.ops if isinstance(each, ModifyTableOps)]:
        for step in list(table.ops):
            if isinstance(step, AlterColumnOp) and isinstance(step.modify_type, IdType | Uuid):
                table.ops.remove(step)
                first.append(ModifyTableOps(step.table_name, [step], schema=step.schema))
    upgrade.ops[:0] = first
