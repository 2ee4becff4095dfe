"""A foreign key takes its parent's type, whatever SQLModel or an annotation would give it."""

from typing import Any

from sqlalchemy import BigInteger, Column

from rowkey.errors import ColumnTypeError
from rowkey.sqlalchemy import _compat, _sqlmodel
from rowkey.sqlalchemy._types import IdType, IntegerKeyType, KeyColumnType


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
    # An allocated key is a plain number, so a BIGINT that the model spells out stays as it is.
    is_as_good = type(ours) is IntegerKeyType and isinstance(own, BigInteger)
    if own is not ours and not is_as_good:
        child.type = ours
        _compat.for_each_referrer(child, lambda referrer: _take_parents_type(referrer, child))
    _sqlmodel.when_typed(child)


_compat.after_linking(_take_parents_type)
