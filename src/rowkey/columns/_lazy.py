"""Derived ids as a Polars expression."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from rowkey.columns import _arrays as arrays
from rowkey.columns import _output as output
from rowkey.columns._hashing import derive_parts, derived_type
from rowkey.columns._parts import Part

if TYPE_CHECKING:
    from polars import Expr, Series


def exact_column(name: str) -> Expr:
    """Polars would take some names for patterns."""
    import polars

    is_pattern = name == "*" or (name.startswith("^") and name.endswith("$"))
    return polars.col(f"^{re.escape(name)}$" if is_pattern else name)


def expression(parts: Sequence[Part], inputs: list[Expr], bits: int, text: bool | None) -> Expr:
    import polars

    is_text = output.wants_text(derived_type(bits), text)
    result = polars.String if is_text else polars.Int64 if bits == 64 else polars.Binary
    # A function of each row alone, so that Polars may stream it and push filters past it.
    compute = partial(_derive, parts, bits, is_text)
    return polars.map_batches(inputs, compute, result, is_elementwise=True)


def _derive(parts: Sequence[Part], bits: int, text: bool, columns: Sequence[Series]) -> Series:
    import polars

    # A literal comes as one value.
    rows = next((len(column) for column in columns if len(column) != 1), 1)
    whole = [each if len(each) == rows else each.new_from_index(0, rows) for each in columns]
    return polars.Series(arrays.on_some_batch(derive_parts, parts, whole, bits, text))
