"""Teach Alembic's autogenerate our types, the counter table, and our operations."""

from typing import Any, Literal

from alembic.autogenerate import comparators
from alembic.autogenerate.api import AutogenContext
from alembic.operations.ops import AlterColumnOp, UpgradeOps
from alembic.util import DispatchPriority, PriorityDispatchResult
from sqlalchemy import Column, Integer

from rowkey._databases import database_of
from rowkey._orm.counted import Allocated
from rowkey._stores.sql import tables_in_use
from rowkey.sqlalchemy import _compat, _conversion, _filling
from rowkey.sqlalchemy._carrying import CarryKeys
from rowkey.sqlalchemy._counters import SOURCE, TableColumn, bindings_of
from rowkey.sqlalchemy._identity import KeyIdentity
from rowkey.sqlalchemy._types import IdType, IntegerKeyType, KeyColumnType

CONTINUE, STOP = PriorityDispatchResult.CONTINUE, PriorityDispatchResult.STOP
_STEPS = "rowkey_steps"


@comparators.dispatch_for("schema", priority=DispatchPriority.FIRST)
def _before_comparing(
    context: AutogenContext, upgrade: UpgradeOps, schemas: object
) -> PriorityDispatchResult:
    _compat.hide_tables(context, tables_in_use - {table.name for table in context.sorted_tables})
    vars(context)[_STEPS] = {}
    users_own = context.opts.get("render_item")

    def render_item(what: str, item: object, rendering: AutogenContext) -> str | Literal[False]:
        rendered: str | Literal[False] = users_own(what, item, rendering) if users_own else False
        if rendered is False and isinstance(item, KeyColumnType | KeyIdentity):
            rendering.imports.add("import rowkey.sqlalchemy")
            return f"rowkey.sqlalchemy.{item!r}"
        return rendered

    context.opts["render_item"] = render_item
    return CONTINUE


@comparators.dispatch_for("column", priority=DispatchPriority.FIRST, subgroup="server_default")
def _compare_sources(
    context: AutogenContext,
    alter: object,
    schema: str | None,
    table: str,
    name: str,
    found: Column[Any],
    declared: Column[Any],
) -> PriorityDispatchResult:
    """An allocated key's generator is ours to compare, and not Alembic's."""
    connection, counted = context.connection, declared.info.get(SOURCE)
    assert connection is not None
    column = TableColumn(connection, schema, table, name, declared.primary_key)
    steps = vars(context)[_STEPS]
    if isinstance(counted, Allocated) and declared.primary_key:
        may_have_one = column.database.has_sequences and counted.may_use_sequence(
            declared.primary_key
        )
        if not may_have_one and column.catalog.generator().is_active:
            steps[declared] = CarryKeys(table, name, "counter", schema)
        return STOP
    if (
        declared is declared.table.autoincrement_column
        and bindings_of(connection).home.counters(column, column.counter_names())
        and not column.catalog.generator().is_active
    ):
        steps[declared] = CarryKeys(table, name, "generator", schema)
        return STOP
    return CONTINUE


@comparators.dispatch_for("column", priority=DispatchPriority.FIRST, subgroup="types")
def _compare_types(
    context: AutogenContext,
    alter: AlterColumnOp,
    schema: str | None,
    table: str,
    name: str,
    found: Column[Any],
    declared: Column[Any],
) -> PriorityDispatchResult:
    """Where a key's type is its generator, the integer types differ in nothing else."""
    assert context.dialect is not None and context.connection is not None
    if isinstance(declared.type, IdType):
        column = TableColumn(context.connection, schema, table, name, declared.primary_key)
        if _conversion.holds_another_kind(column, declared.type._storage(context.dialect)):
            alter.existing_type, alter.modify_type = found.type, declared.type
            return STOP
    is_ours = isinstance(declared.type, IntegerKeyType) or declared in vars(context)[_STEPS]
    all_alike = database_of(context.dialect.name).narrow_key_type is not None
    return STOP if is_ours and all_alike and isinstance(found.type, Integer) else CONTINUE


@comparators.dispatch_for("schema", priority=DispatchPriority.LAST)
def _after_comparing(
    context: AutogenContext, upgrade: UpgradeOps, schemas: object
) -> PriorityDispatchResult:
    """Altering a column on MySQL drops its generator, so that is read first and added last."""
    _filling.add_steps(context.table_key_to_table, upgrade)
    _conversion.move_to_front(upgrade)
    for step in vars(context).pop(_STEPS).values():
        upgrade.ops.insert(0 if step.to == "counter" else len(upgrade.ops), step)
    return CONTINUE
