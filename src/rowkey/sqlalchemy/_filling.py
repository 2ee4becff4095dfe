"""`op.fill_ids`, for adding a unique id to a table that has rows."""

from __future__ import annotations

from collections.abc import Mapping

from alembic.autogenerate import renderers
from alembic.autogenerate.api import AutogenContext
from alembic.operations import MigrateOperation, Operations
from alembic.operations.ops import AddColumnOp, AlterColumnOp, ModifyTableOps, UpgradeOps
from sqlalchemy import Column, Table, inspect

from rowkey._orm.filling import Filler
from rowkey._runtime import checks
from rowkey.sqlalchemy._counters import SOURCE, TableColumn, transaction_on
from rowkey.sqlalchemy._operations import live_connection, render_call
from rowkey.sqlalchemy._types import IdType


@Operations.register_operation("fill_ids")
class FillIds(MigrateOperation):
    def __init__(
        self, table: str, column: str, type_: IdType, nullable: bool, schema: str | None
    ) -> None:
        self.table, self.column, self.type_ = table, column, type_
        self.nullable, self.schema = nullable, schema

    @classmethod
    def fill_ids(
        cls,
        operations: Operations,
        table: str,
        column: str,
        type_: IdType,
        *,
        nullable: bool = True,
        schema: str | None = None,
    ) -> None:
        """Give each row that has none an id of its own, in batches.

        With `nullable=False` it then locks the table, fills the rows that arrived meanwhile, and
        makes the column NOT NULL.
        """
        if not isinstance(type_, IdType):
            raise checks.wrong_type("the column's type", "an id's, such as UlidType()", type_)
        operations.invoke(cls(table, column, type_, nullable, schema))

    def reverse(self) -> ModifyTableOps:
        loosen = AlterColumnOp(
            self.table,
            self.column,
            schema=self.schema,
            existing_type=self.type_,
            modify_nullable=True,
        )
        return ModifyTableOps(self.table, [] if self.nullable else [loosen], schema=self.schema)

    def to_diff_tuple(self) -> tuple[object, ...]:
        return "fill_ids", self.schema, self.table, self.column


@Operations.implementation_for(FillIds)
def _fill(operations: Operations, step: FillIds) -> None:
    connection = live_connection(operations, "fill_ids")
    table = inspect(connection)
    names = table.get_pk_constraint(step.table, step.schema)["constrained_columns"]
    column, *keys = (
        TableColumn(connection, step.schema, step.table, name, False)
        for name in [step.column, *names]
    )
    write, new = step.type_.bind_processor(connection.dialect), step.type_._source.new
    quoted = [key.catalog.column for key in keys]
    filler = Filler(column, quoted, lambda: write(new()), transaction_on(connection))
    if step.nullable:
        return filler.fill()
    columns = table.get_columns(step.table, step.schema)
    comment = next(each.get("comment") for each in columns if each["name"] == step.column)
    with filler.none_missing(), operations.batch_alter_table(step.table, step.schema) as batch:
        batch.alter_column(
            step.column, nullable=False, existing_type=step.type_, existing_comment=comment
        )
    return None


@renderers.dispatch_for(FillIds)
def _render(context: AutogenContext, step: FillIds) -> str:
    required = [] if step.nullable else ["nullable=False"]
    return render_call(context, "fill_ids", step, f"rowkey.sqlalchemy.{step.type_!r}", *required)


def add_steps(tables: Mapping[str, Table], upgrade: UpgradeOps) -> None:
    """For autogenerate: add an id column as nullable, and fill it before it is required."""
    for group in [each for each in upgrade.ops if isinstance(each, ModifyTableOps)]:
        table = tables.get(".".join(filter(None, [group.schema, group.table_name])))
        fills = {
            column.name: FillIds(
                group.table_name, column.name, column.type, bool(column.nullable), group.schema
            )
            for column in (table.columns if table is not None else ())
            if SOURCE in column.info and isinstance(column.type, IdType)
            if not column.primary_key and column.server_default is None
        }
        for step in group.ops:
            if isinstance(step, AddColumnOp) and (fill := fills.get(step.column.name)):
                step.column = Column(fill.column, fill.type_, comment=step.column.comment)
                upgrade.ops.insert(upgrade.ops.index(group) + 1, fill)
            is_required = isinstance(step, AlterColumnOp) and step.modify_nullable is False
            if is_required and (fill := fills.get(getattr(step, "column_name", ""))):
                upgrade.ops.insert(upgrade.ops.index(group), fill)
