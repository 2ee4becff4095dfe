"""A foreign key takes its parent's type, whatever SQLModel or an annotation would give it."""

from typing import Any

from sqlalchemy import Column

from rowkey.errors import ColumnTypeError
from rowkey.sqlalchemy import _compat, _sqlmodel
from rowkey.sqlalchemy._types import IdType, KeyColumnType


def _take_parents_type(child: Column[Any], parent: Column[Any]) -> None:
    ours, own = parent.type, child.type
    if not isinstance(ours, KeyColumnType):
        return
    if isinstance(own, IdType) and not (
        own.compact == ours.compact and own._key_type.is_spelled_like(ours._key_type)
    ):
        raise ColumnTypeError(
            f"the foreign key {child} is of {own!r}, and {parent} is of {ours!r}: give it the "
            "same type, or none"
        )
    if own is not ours:
        child.type = ours
        _compat.for_each_referrer(child, lambda referrer: _take_parents_type(referrer, child))
    _sqlmodel.when_typed(child)


_compat.after_linking(_take_parents_type)
