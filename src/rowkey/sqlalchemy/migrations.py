"""Make Alembic's autogenerate import our types, and leave the counter table alone."""

from typing import Any

from alembic.autogenerate import comparators

from rowkey.sqlalchemy.types import KeyType
from rowkey.stores.sql import tables_in_use


@comparators.dispatch_for("schema")
def _adjust_autogenerate(context: Any, upgrade: Any, schemas: Any) -> None:
    declared = {table.name for table in context.sorted_tables}
    ours = tables_in_use - declared
    # Alembic calls this before its own comparison, and before version 1.18 after it.
    context._name_filters.append(lambda name, kind, _: not (kind == "table" and name in ours))
    upgrade.ops[:] = [op for op in upgrade.ops if getattr(op, "table_name", None) not in ours]

    users_own = context.opts.get("render_item")

    def render_item(what: str, item: Any, rendering: Any) -> Any:
        rendered = users_own(what, item, rendering) if users_own else False
        if rendered is False and what == "type" and isinstance(item, KeyType):
            rendering.imports.add("import rowkey.sqlalchemy")
            return f"rowkey.sqlalchemy.{item!r}"
        return rendered

    context.opts["render_item"] = render_item
