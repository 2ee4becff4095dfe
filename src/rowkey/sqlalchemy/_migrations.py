"""Make Alembic's autogenerate import our types, and leave the counter table alone."""

from typing import Literal

from alembic.autogenerate import comparators
from alembic.autogenerate.api import AutogenContext
from alembic.operations.ops import UpgradeOps

from rowkey._stores.sql import tables_in_use
from rowkey.sqlalchemy import _compat
from rowkey.sqlalchemy._types import KeyColumnType


@comparators.dispatch_for("schema")
def _adjust_autogenerate(context: AutogenContext, upgrade: UpgradeOps, schemas: object) -> None:
    declared = {table.name for table in context.sorted_tables}
    ours = tables_in_use - declared
    # Alembic calls this before its own comparison, and before version 1.18 after it.
    _compat.hide_tables(context, ours)
    upgrade.ops[:] = [op for op in upgrade.ops if getattr(op, "table_name", None) not in ours]

    users_own = context.opts.get("render_item")

    def render_item(what: str, item: object, rendering: AutogenContext) -> str | Literal[False]:
        rendered: str | Literal[False] = users_own(what, item, rendering) if users_own else False
        if rendered is False and what == "type" and isinstance(item, KeyColumnType):
            rendering.imports.add("import rowkey.sqlalchemy")
            return f"rowkey.sqlalchemy.{item!r}"
        return rendered

    context.opts["render_item"] = render_item
