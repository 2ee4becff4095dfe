"""Columns of ids derived from other columns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from rowkey._ids.unified import DOTNET_WHITE_SPACE, UnifiedId
from rowkey._keys.types import PLAIN_UUID, UNIFIED, KeyType
from rowkey._runtime import checks
from rowkey.columns import _arrays as arrays
from rowkey.columns import _kernels as kernels
from rowkey.columns import _layouts as layouts
from rowkey.columns import _output as output
from rowkey.columns import _parts
from rowkey.columns._arrays import Column
from rowkey.columns._parts import Part
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    from typing_extensions import Buffer


def derive(
    *columns: Column,
    types: Sequence[str | None] | None = None,
    bits: int = 64,
    text: bool = False,
) -> pa.Array:
    """Each row's `UnifiedId.derive`, or with `bits=128` its `derive_uuid`, of up to 500 columns.

    A null counts as `None`. `types` declares each column's type, or has None for it.

    Examples:
        >>> columns.derive(["a"], [1], text=True)[0].as_py() == UnifiedId.derive("a", 1)
        True
        >>> columns.derive(["41"], types=["int"]) == columns.derive([41])
        True
    """
    labels = [arrays.label_of(each, f"column {n}") for n, each in enumerate(columns, 1)]
    return derive_parts(_parts.in_order(labels, types), columns, bits, text)


def derived_type(bits: int) -> KeyType[Any]:
    if bits not in (64, 128):
        raise InvalidValueError(f"bits must be 64 or 128, not {checks.quote(bits)}")
    return UNIFIED if bits == 64 else PLAIN_UUID


def derive_parts(
    parts: Sequence[Part], given: Sequence[Column], bits: int, text: bool | None
) -> pa.Array:
    key_type = derived_type(bits)
    columns = [part.read(column) for part, column in zip(parts, given, strict=True)]
    if len(lengths := {len(column) for column in columns}) > 1:
        raise InvalidValueError(f"the columns differ in length: {sorted(lengths)}")
    kernel = kernels.derive_rows if bits == 64 else kernels.derive_uuid_rows

    def fill(first_row: int, slices: list[pa.Array], out: Buffer) -> None:
        kernel([part.field(each, first_row) for part, each in zip(parts, slices, strict=True)], out)

    work = output.batches_over(columns, fill)
    return output.keys(len(columns[0]), key_type, work, output.wants_text(key_type, text))


def fnv1a(column: Column, *, text: bool = False) -> pa.Array:
    """Each row's `UnifiedId.fnv1a`. A null stays null."""
    label = arrays.label_of(column)
    values = arrays.python_values(column)
    array = arrays.as_ids(column, label) if values is None else None
    if array is None or layouts.family_of(array.type) not in ("text", "bytes", "int"):
        values = values if array is None else array.to_pylist()
        hashed = arrays.each_cell(values or [], 0, UnifiedId.fnv1a)
        if text:
            return pa.array(hashed, pa.large_string())
        return pa.array(arrays.each_cell(hashed, 0, int), pa.int64())

    def fill(first_row: int, slices: list[pa.Array], out: Buffer) -> None:
        [part] = slices
        is_number = pa.types.is_integer(part.type)
        field = layouts.field_of(part.cast(pa.int64(), safe=False) if is_number else part)
        if kernels.fnv1a_rows(field, len(part), out) and _has_blank(part):
            arrays.each_cell(part.to_pylist(), first_row, UnifiedId.fnv1a)

    return output.keys(len(array), UNIFIED, output.batches_over([array], fill), text, array)


def _has_blank(array: pa.Array) -> bool:
    if array.type in arrays.TEXT_TYPES:
        array = pc.binary_length(pc.utf8_ltrim(array.cast(pa.large_string()), DOTNET_WHITE_SPACE))
    elif layouts.family_of(array.type) == "bytes":
        array = pc.binary_length(array.cast(pa.large_binary()))
    return bool(pc.any(pc.equal(array, pa.scalar(0, array.type))).as_py())
