"""How each Arrow type is framed."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rowkey._codecs import framing
from rowkey._runtime import checks
from rowkey.columns import _arrays as arrays
from rowkey.columns import _rows as rows
from rowkey.columns._rows import Field

FRAMED = pa.opaque(pa.large_binary(), "framed", "rowkey")
"""The type of a column whose values were framed one by one."""

_LAYOUTS = (rows.OFFSETS32, rows.OFFSETS64, rows.VIEWS)
_LAYOUT_OF = {
    each.id: layout
    for family in (arrays.TEXT_TYPES, arrays.BYTES_TYPES)
    for each, layout in zip(family, _LAYOUTS, strict=True)
}
_SAMPLES = {
    "text": arrays.TEXT_TYPES,
    "bytes": (*arrays.BYTES_TYPES, pa.binary(1)),
    "int": [
        pa.type_for_alias(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)
    ],
    "decimal": [make(9) for make in (pa.decimal32, pa.decimal64, pa.decimal128, pa.decimal256)],
    "float": (pa.float16(), pa.float32(), pa.float64()),
    "bool": (pa.bool_(),),
    "date": (pa.date32(), pa.date64()),
    "utc": (pa.timestamp("s"),),
    "null": (pa.null(),),
}
_FAMILY_OF = {each.id: family for family, samples in _SAMPLES.items() for each in samples}
_UNITS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_INT64, _UINT64 = pa.int64(), pa.uint64()


def family_of(found: pa.DataType) -> str | None:
    """The declared type that it is already, or "null" or "framed". None if it cannot be framed."""
    if isinstance(found, pa.BaseExtensionType):
        return "framed" if found == FRAMED else "uuid" if found == pa.uuid() else None
    return _FAMILY_OF.get(found.id)


def framed_one_by_one(
    values: list[Any], first_row: int, convert: Callable[[Any], object] = lambda value: value
) -> pa.Array:
    framed = arrays.each_cell(values, first_row, lambda value: framing.frame((convert(value),)))
    return pa.ExtensionArray.from_storage(FRAMED, pa.array(framed, pa.large_binary()))


def sized(array: pa.Array, tag: int) -> Field:
    """Of text or bytes."""
    found = array.type
    return Field(array, _LAYOUT_OF.get(found.id) or found.byte_width, tag)


def field_of(array: pa.Array) -> Field:
    """A time without a zone counts as UTC."""
    found = array.type
    match family_of(found):
        case "int" if found == _INT64:
            return Field(array, 8, ord("i"))
        case "text":
            return sized(array, ord("s"))
        case "bytes":
            return sized(array, ord("y"))
        case "framed":
            return sized(array.storage, rows.ALREADY_FRAMED)
        case "uuid":
            return Field(array.storage, 16, ord("u"))
        case "bool":
            return Field(array.cast(pa.uint8()), 1, ord("b"))
        case "float":
            return Field(array, 8, ord("f"))
        case "utc":
            return Field(array, 8, ord("t"), _UNITS_PER_SECOND[found.unit])
        case "date":
            days = array.cast(pa.date32(), safe=False).view(pa.int32())
            return Field(days.cast(_INT64), 8, ord("d"))
        case "decimal":
            return _decimals(array)
    if found == _UINT64 and (pc.max(array).as_py() or 0) > checks.INT64_MAX:
        return field_of(framed_one_by_one(array.to_pylist(), 0))
    return Field(array.cast(_INT64), 8, ord("i"))


def _decimals(array: pa.Array) -> Field:
    found = array.type
    scaled = Field(array, found.byte_width, rows.SCALED, found.scale)
    if found.byte_width == 8 or (found.byte_width == 16 and scaled.fits_64_bits()):
        return scaled
    return sized(array.cast(pa.large_string()), ord("m"))
