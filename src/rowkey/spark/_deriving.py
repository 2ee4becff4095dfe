"""Derived ids, computed on the executors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import pyarrow as pa
from pyspark.sql import Column, DataFrame

from rowkey.columns import _output as output
from rowkey.columns import _parts
from rowkey.columns._hashing import derive_parts, derived_type
from rowkey.columns._parts import Fields, Part
from rowkey.spark import _frames as frames
from rowkey.spark._functions import keys_column


def derive(
    *fields: str | Column | Mapping[str, str | None],
    types: Sequence[str | None] | None = None,
    bits: int = 64,
    text: bool | None = None,
) -> Column:
    """A column called "id", of the id that each row's fields derive in that order.

    It takes what `rowkey.polars.derive` does, with Spark's columns for expressions.
    """
    given, parts = _parts.of_expressions(fields, types)
    return derived_column(parts, given, bits, text).alias("id")


def with_derived(
    frame: DataFrame, fields: Fields, *, name: str = "id", bits: int = 64, text: bool | None = None
) -> DataFrame:
    """With the id that each row's `fields` derive. A dict of fields declares their types."""
    frames.check_new_name(frame, name)
    names, parts = frames.checked_parts(frame, fields)
    return frame.select(derived_column(parts, names, bits, text).alias(name), "*")


def derived_column(
    parts: list[Part], given: Sequence[str | Column], bits: int, text: bool | None
) -> Column:
    key_type = derived_type(bits)
    is_text = output.wants_text(key_type, text)

    def compute(*columns: pa.Array) -> pa.Array:
        return derive_parts(parts, columns, bits, is_text)

    inputs = [frames.column(each) if isinstance(each, str) else each for each in given]
    return keys_column(compute, inputs, key_type, is_text)
