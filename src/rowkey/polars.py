"""Derived ids as a Polars expression, for lazy and streaming queries."""

from collections.abc import Mapping, Sequence

from rowkey._runtime import checks
from rowkey._runtime.extras import needs_extra
from rowkey.errors import InvalidValueError

with needs_extra("polars"):
    import polars

    from rowkey.columns import _lazy, _parts

__all__ = ["derive"]


def derive(
    *fields: str | polars.Expr | Mapping[str, str | None],
    types: Sequence[str | None] | None = None,
    bits: int = 64,
    text: bool | None = None,
) -> polars.Expr:
    """An expression called "id", of the id that each row's fields derive in that order.

    A field is a column's name or an expression. Declare their types with `types`, or pass one dict
    of names and types. 128-bit ids are text and 64-bit ones integers, unless `text` says otherwise.

    Examples:
        >>> query = polars.LazyFrame({"shop": ["a"], "sku": [41]})
        >>> keys = query.select(rowkey.polars.derive("shop", polars.col("sku"), text=True))
        >>> keys.collect().item() == UnifiedId.derive("a", 41)
        True
    """
    given, parts = _parts.of_expressions(fields, types)
    return _lazy.expression(parts, list(map(_input, given)), bits, text).alias("id")


def _input(field: object) -> polars.Expr:
    if isinstance(field, str):
        return _lazy.exact_column(field)
    if not isinstance(field, polars.Expr):
        raise checks.wrong_type("each field", "a column's name or an expression", field)
    if field.meta.has_multiple_outputs():
        raise InvalidValueError("the order of the fields decides the id: name them one by one")
    return field
