"""`op.carry_keys`, for the Alembic migrations that change where a column's keys come from."""

from __future__ import annotations

from typing import Literal

from alembic.autogenerate import renderers
from alembic.autogenerate.api import AutogenContext
from alembic.operations import MigrateOperation, Operations
from sqlalchemy import inspect

from rowkey._orm.counted import Allocated, Counters
from rowkey.errors import InvalidValueError
from rowkey.sqlalchemy._counters import TableColumn, bindings_of
from rowkey.sqlalchemy._operations import live_connection, render_call

Source = Literal["counter", "generator"]


@Operations.register_operation("carry_keys")
class CarryKeys(MigrateOperation):
    def __init__(
        self,
        table: str,
        column: str,
        to: Source | None,
        schema: str | None,
        renamed_from: str | None = None,
        allocator: Counters | None = None,
    ) -> None:
        self.table, self.column, self.to, self.schema = table, column, to, schema
        self.renamed_from, self.allocator = renamed_from, allocator

    @classmethod
    def carry_keys(
        cls,
        operations: Operations,
        table: str,
        column: str = "id",
        *,
        to: Source | None = None,
        renamed_from: str | None = None,
        schema: str | None = None,
        allocator: Counters | None = None,
    ) -> None:
        """Keep a column's keys rising through a change, past those of deleted rows too.

        `to="counter"` drops the column's generator, and `to="generator"` gives it one.
        `renamed_from` is the name that the table had. `allocator` is the model's, if it has one.
        """
        if to not in (None, "counter", "generator") or not (to or renamed_from):
            raise InvalidValueError(
                f"carry_keys needs renamed_from, or a `to` of counter or generator, not {to!r}"
            )
        operations.invoke(cls(table, column, to, schema, renamed_from, allocator))

    def reverse(self) -> CarryKeys:
        back: Source = "generator" if self.to == "counter" else "counter"
        return CarryKeys(self.table, self.column, back, self.schema)

    def to_diff_tuple(self) -> tuple[object, ...]:
        return "carry_keys", self.schema, self.table, self.column, self.to


@Operations.implementation_for(CarryKeys)
def _carry(operations: Operations, step: CarryKeys) -> None:
    connection = live_connection(operations, "carry_keys")
    key = inspect(connection).get_pk_constraint(step.table, step.schema)["constrained_columns"]
    column = TableColumn(connection, step.schema, step.table, step.column, step.column in key)
    history = bindings_of(connection).history(column, Allocated(step.allocator))
    if step.renamed_from:
        history.after_renaming(step.renamed_from)
    if step.to == "generator":
        history.to_generator(history.highest())
    elif step.to == "counter":
        history.to_counter(history.highest())
        if column.catalog.generator().is_active:
            column.catalog.drop_generator()


@renderers.dispatch_for(CarryKeys)
def _render(context: AutogenContext, step: CarryKeys) -> str:
    return render_call(context, "carry_keys", step, f"to={step.to!r}")
