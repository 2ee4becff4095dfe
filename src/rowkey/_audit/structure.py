"""Faults that the catalog alone shows: tables with no key, and foreign keys."""

from functools import cache, partial

from rowkey._audit import room
from rowkey._audit.findings import Inspection
from rowkey._audit.keys import Key
from rowkey._databases.schema import Column


def check(inspection: Inspection, keys: list[Key]) -> None:
    mender, by_column = inspection.mender, {key.column: key for key in keys}
    for schema in inspection.surveyor.hidden():
        message = (
            f"This role may not read all of {schema}, so some tables may not be listed at all."
        )
        inspection.report("unseen", "warning", (schema, None), message, mender.grant(schema))
    widened = cache(partial(_widened, inspection))
    for table in inspection.tables:
        if not table.has_key:
            message = f"{table.label} has no primary key, so nothing tells two equal rows apart."
            inspection.report("no-key", "warning", table, message, mender.add_key(table))
        for key in table.unindexed_foreign_keys:
            names = ", ".join(column.name for column in key.columns)
            message = (
                f"The foreign key {table.label}.{names} has no index, so each deletion from "
                f"{key.parents[0].table.label} scans the table."
            )
            fix = mender.add_index(key.columns)
            inspection.report("foreign-key-index", "warning", (table.label, names), message, fix)
        for key in table.foreign_keys:
            for column, parent in zip(key.columns, key.parents, strict=True):
                if _differs(column, parent):
                    message = (
                        f"The foreign key {column.label} is {column.type.name}, but {parent.label} "
                        f"is {parent.type.name}."
                    )
                    own = by_column.get(inspection.root_of(column)) if column.limits else None
                    retyped = (own and widened(own)) or _as_its_parent(inspection, column, parent)
                    inspection.report("foreign-key-type", "warning", column, message, retyped)


def _differs(column: Column, parent: Column) -> bool:
    """Longer text than the parent's does no harm."""
    if column.kind != parent.kind:
        return True
    most = parent.type.length or float("inf")
    return column.is_text and column.type.length is not None and column.type.length < most


def _widened(inspection: Inspection, key: Key) -> str | None:
    """If the key itself must grow. No fix narrows an integer, so they can be run in any order."""
    if room.is_full(key):
        return room.widen_all(inspection, key)
    family = [each for each in inspection.with_referrers([key.column]) if each.limits]
    widest = max(family, key=lambda each: (each.limits or range(1))[-1])
    unlike = [each for each in family if each.kind != widest.kind]
    return None if widest is key.column else inspection.mender.retype(unlike, widest.type.name)


def _as_its_parent(inspection: Inspection, column: Column, parent: Column) -> str | None:
    like = inspection.root_of(parent) if column.limits and parent.limits else parent
    unlike = [each for each in inspection.with_referrers([column]) if _differs(each, like)]
    return inspection.mender.retype(unlike, like.type.name)
