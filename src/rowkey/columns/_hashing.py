"""Columns of ids derived from other columns."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from rowkey._codecs import framing
from rowkey._ids.unified import DOTNET_WHITE_SPACE, UnifiedId
from rowkey._keys.types import PLAIN_UUID, UNIFIED
from rowkey._runtime import checks
from rowkey.columns import _arrays as arrays
from rowkey.columns import _kernels as kernels
from rowkey.columns import _output as output
from rowkey.columns._arrays import Column
from rowkey.errors import InvalidValueError, WrongTypeError

if TYPE_CHECKING:
    from typing_extensions import Buffer

_LAYOUTS = (kernels.OFFSETS32, kernels.OFFSETS64, kernels.VIEWS)
_LAYOUT_OF = {
    **dict(zip(arrays.TEXT_TYPES, _LAYOUTS, strict=True)),
    **dict(zip(arrays.BYTES_TYPES, _LAYOUTS, strict=True)),
}
_MOST_COLUMNS = 500
_UNITS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
# The type of a column whose values were framed one by one.
_FRAMED = pa.opaque(pa.large_binary(), "framed", "rowkey")


def derive(*columns: Column, bits: int = 64, text: bool = False) -> pa.Array:
    """Each row's `UnifiedId.derive`, or with `bits=128` its `derive_uuid`, of up to 500 columns.

    A null counts as `None`.

    Examples:
        >>> columns.derive(["a"], [1], text=True)[0].as_py() == UnifiedId.derive("a", 1)
        True
    """
    labels = [arrays.label_of(each, f"column {n}") for n, each in enumerate(columns, 1)]
    return _derive(labels, columns, bits, text)


def derive_fields(fields: list[str], columns: Sequence[Column], bits: int, text: bool) -> pa.Array:
    """As `derive`, for a table's columns, which errors call by their names."""
    return _derive([f"the column {field!r}" for field in fields], columns, bits, text)


def _derive(labels: list[str], given: Sequence[Column], bits: int, text: bool) -> pa.Array:
    if bits not in (64, 128):
        raise InvalidValueError(f"bits must be 64 or 128, not {checks.quote(bits)}")
    if not given:
        raise InvalidValueError("a derived id needs at least one column")
    columns = [_derivable(column, label) for label, column in zip(labels, given, strict=True)]
    if len(columns) > _MOST_COLUMNS:
        raise InvalidValueError(f"an id may be derived from {_MOST_COLUMNS} columns at most")
    if len(lengths := {len(column) for column in columns}) > 1:
        raise InvalidValueError(f"the columns differ in length: {sorted(lengths)}")

    def fill(first_row: int, slices: list[pa.Array], out: Buffer) -> None:
        fields = [_field(each, first_row) for each in slices]
        kernels.derive_rows(fields, len(slices[0]), out, bits == 128)

    key_type = UNIFIED if bits == 64 else PLAIN_UUID
    return output.keys(len(columns[0]), key_type, output.batches_over(columns, fill), text)


def _derivable(column: Column, label: str) -> pa.ChunkedArray:
    values = arrays.python_values(column)
    # Arrow would make bytes of text that stands among bytes, and decimals of integers.
    if values is not None:
        if set(map(type, values)) <= {str, type(None)}:
            with suppress(UnicodeError):
                return pa.chunked_array([values], pa.large_string())
        try:
            return pa.chunked_array([_framed_one_by_one(values, 0)])
        except arrays.BadCellError as error:
            raise arrays.BadCellError(error.row, f"in {label}, {error.cause}") from None
    array = arrays.as_arrow(column, label)
    types, found = pa.types, array.type
    if types.is_timestamp(found) and found.tz is None:
        raise WrongTypeError(f"{label} holds naive times: give it a time zone")
    families = (types.is_integer, types.is_boolean, types.is_date, types.is_timestamp,
                types.is_decimal, types.is_null, types.is_fixed_size_binary)  # fmt: skip
    if found not in (*_LAYOUT_OF, pa.uuid(), _FRAMED) and not any(test(found) for test in families):
        raise WrongTypeError(
            f"{label} is {found}: an id is derived from text, bytes, integers, booleans, UUIDs, "
            "dates, aware times and decimals"
        )
    return array


def _framed_one_by_one(values: list[object], first_row: int) -> pa.Array:
    framed = arrays.each_cell(values, first_row, lambda value: framing.frame((value,)))
    return pa.ExtensionArray.from_storage(_FRAMED, pa.array(framed, pa.large_binary()))


def _field(array: pa.Array, first_row: int) -> kernels.Field:
    types, found = pa.types, array.type
    if isinstance(found, pa.BaseExtensionType):
        if found == _FRAMED:
            return kernels.Field(array.storage, kernels.OFFSETS64, kernels.ALREADY_FRAMED)
        return kernels.Field(array.storage, 16, ord("u"))
    if found in _LAYOUT_OF:
        return kernels.Field(
            array, _LAYOUT_OF[found], ord("s" if found in arrays.TEXT_TYPES else "y")
        )
    if types.is_fixed_size_binary(found):
        return kernels.Field(array, found.byte_width, ord("y"))
    if types.is_boolean(found):
        return kernels.Field(array.cast(pa.uint8()), 1, ord("b"))
    if types.is_timestamp(found):
        return kernels.Field(array, 8, ord("t"), _UNITS_PER_SECOND[found.unit])
    if types.is_date(found):
        days = array.cast(pa.date32(), safe=False).view(pa.int32())
        return kernels.Field(days.cast(pa.int64()), 8, ord("d"))
    if types.is_decimal(found):
        return kernels.Field(array.cast(pa.large_string()), kernels.OFFSETS64, ord("m"))
    if found == pa.uint64() and (pc.max(array).as_py() or 0) > checks.INT64_MAX:
        return _field(_framed_one_by_one(array.to_pylist(), first_row), first_row)
    return kernels.Field(array if found == pa.int64() else array.cast(pa.int64()), 8, ord("i"))


def fnv1a(column: Column, *, text: bool = False) -> pa.Array:
    """Each row's `UnifiedId.fnv1a`. A null stays null."""
    label = arrays.label_of(column)
    values = arrays.python_values(column)
    array = arrays.as_arrow(column, label) if values is None else None
    if array is None or not (array.type in (*_LAYOUT_OF,) or pa.types.is_integer(array.type)):
        values = values if array is None else array.to_pylist()
        hashed = arrays.each_cell(values or [], 0, UnifiedId.fnv1a)
        if text:
            return pa.array(hashed, pa.large_string())
        return pa.array(arrays.each_cell(hashed, 0, int), pa.int64())

    def fill(first_row: int, slices: list[pa.Array], out: Buffer) -> None:
        [part] = slices
        is_number = pa.types.is_integer(part.type)
        field = _field(part.cast(pa.int64(), safe=False) if is_number else part, first_row)
        if kernels.fnv1a_rows(field, len(part), out) and _has_blank(part):
            arrays.each_cell(part.to_pylist(), first_row, UnifiedId.fnv1a)

    return output.keys(len(array), UNIFIED, output.batches_over([array], fill), text, array)


def _has_blank(array: pa.Array) -> bool:
    if array.type in arrays.TEXT_TYPES:
        array = pc.binary_length(pc.utf8_ltrim(array.cast(pa.large_string()), DOTNET_WHITE_SPACE))
    elif array.type in arrays.BYTES_TYPES:
        array = pc.binary_length(array.cast(pa.large_binary()))
    return bool(pc.any(pc.equal(array, pa.scalar(0, array.type))).as_py())
