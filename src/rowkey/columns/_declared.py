"""A batch of any Arrow type as a declared type.

A batch that is of that type costs nothing, and one in the usual spelling is converted by Arrow.
The rest goes through `_cells`, which also says what is wrong with a cell.
"""

import unicodedata
from contextlib import suppress
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rowkey._keys.types import PLAIN_UUID
from rowkey.columns import _arrays as arrays
from rowkey.columns import _cells as cells
from rowkey.columns import _convert as convert
from rowkey.columns import _layouts as layouts
from rowkey.columns import _rows as rows
from rowkey.columns._rows import Field
from rowkey.errors import InvalidValueError

_TEXT = pa.large_string()
_NUMBER = r"-?[0-9]{1,100}(\.[0-9]+)?"
_DAY = r"[1-9]\d{3}-\d\d-\d\d"
_TIME = _DAY + r"[T ]\d\d:\d\d:\d\d(\.\d{1,6})?"
# What Arrow reads just as `_cells` does. It would take 0x1F for an integer too.
_USUAL_SPELLINGS = {
    "int": [("-?[0-9]+", pa.int64())],
    "float": [(_NUMBER, pa.float64())],
    "date": [(_DAY, pa.date32())],
    "utc": [
        (_TIME, pa.timestamp("us")),
        (_TIME + r"(Z|[+-]\d\d(:?\d\d)?)", pa.timestamp("us", "UTC")),
    ],
}
_DIGITS_OF_A_FLOAT = 15
_USUAL_SCALES = (2, 6, 10, 0)


def field_of(array: pa.Array, type_name: str, first_row: int) -> Field:
    family = layouts.family_of(array.type)
    if family in ("null", "framed"):
        return layouts.field_of(array)
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError, arrays.BadCellError):
        if (field := _at_once(array, family, type_name)) is not None:
            return field
    return layouts.field_of(_distinct_cells(array, family, type_name, first_row))


def one_by_one(values: list[Any], type_name: str, first_row: int) -> pa.Array:
    each = partial(cells.convert, type_name)
    if type_name == "float":  # Only a column can frame one.
        return pa.array(arrays.each_cell(values, first_row, each), pa.float64())
    return layouts.framed_one_by_one(values, first_row, each)


def trimmed(texts: pa.Array) -> pa.Array:
    """Stripped and in NFC. The same array, if it is that already."""
    if layouts.field_of(texts).is_surely_trimmed():
        return texts
    texts = pc.utf8_trim(texts.cast(_TEXT), cells.WHITE_SPACE)
    # Arrow's own NFC did not compose in some releases.
    doubtful = pc.match_substring_regex(texts, r"[^\x00-\x{2FF}]").fill_null(False)
    composed = [unicodedata.normalize("NFC", text) for text in texts.filter(doubtful).to_pylist()]
    return pc.replace_with_mask(texts, doubtful, pa.array(composed, _TEXT))


def _at_once(array: pa.Array, family: str | None, type_name: str) -> Field | None:
    """None, or an error, leaves it to `_cells`."""
    match family, type_name:
        case (("bytes" | "text"), "bytes"):
            return layouts.sized(array, rows.BYTES_OR_NULL)
        case "float", "float":
            return layouts.field_of(_doubles(array))
        case _ if family == type_name:
            return layouts.field_of(array)
        case "text", "trimmed":
            return layouts.sized(trimmed(array), rows.TEXT_OR_NULL)
        case "text", _:
            return _parsed(array.cast(_TEXT), type_name)
        case "bytes", "uuid":
            return Field(array.cast(pa.large_binary()).cast(pa.binary(16)), 16, ord("u"))
        case "int", ("text" | "trimmed"):
            return layouts.field_of(array.cast(_TEXT))
        case "int", "decimal":
            return Field(array.cast(pa.int64()), 8, rows.SCALED, 0)
        case "int", "float":
            return layouts.field_of(array.cast(pa.float64()))
        case "decimal", "int":
            return layouts.field_of(array.cast(pa.int64()))
        case "decimal", "float":
            return _parsed(array.cast(_TEXT), type_name)
        case "float", ("int" | "text" | "trimmed") if _is_exact(array):
            return _at_once(array.cast(pa.int64()), "int", type_name)
        case "float", "decimal" if array.type == pa.float64():
            return _scaled(array)
        case "utc", "date":
            naive = array.view(pa.timestamp(array.type.unit))
            days = naive.cast(pa.date32())
            return layouts.field_of(days) if days.cast(naive.type).equals(naive) else None
    return None


def _doubles(floats: pa.Array) -> pa.Array:
    """Through their digits, so that a narrow 0.1 is the 0.1 that it was read from."""
    return floats if floats.type == pa.float64() else floats.cast(_TEXT).cast(pa.float64())


def _is_exact(floats: pa.Array) -> bool:
    return floats.type == pa.float64() and (pc.max(pc.abs(floats)).as_py() or 0) < 2**53


def _scaled(floats: pa.Array) -> Field | None:
    """A decimal of 15 digits at most that gives the float back is the only one that does."""
    largest = pc.max(pc.abs(floats)).as_py() or 0
    for scale in _USUAL_SCALES:
        if largest * 10**scale < 10**_DIGITS_OF_A_FLOAT:
            factor = pa.scalar(10.0**scale)
            units = pc.round(pc.multiply(floats, factor))
            if pc.divide(units, factor).equals(floats):
                return Field(units.cast(pa.int64()), 8, rows.SCALED, scale)
    return None


def _parsed(texts: pa.Array, type_name: str) -> Field | None:
    if pc.min(lengths := pc.binary_length(texts)).as_py() == 0:
        texts = pc.if_else(lengths.cast(pa.bool_()), texts, pa.nulls(1, _TEXT)[0])
    if type_name == "uuid":
        return Field(convert.from_text(texts, "uuid7"), PLAIN_UUID.width, ord("u"))
    if type_name == "int" and pc.all(pc.ascii_is_decimal(texts)).as_py():
        return layouts.field_of(texts.cast(pa.int64()))
    if type_name == "decimal" and _all_match(texts, _NUMBER):
        return layouts.sized(texts, ord("m"))
    for pattern, arrow_type in _USUAL_SPELLINGS.get(type_name, ()):
        if _all_match(texts, pattern):
            return layouts.field_of(texts.cast(arrow_type))
    return None


def _all_match(texts: pa.Array, pattern: str) -> bool:
    return not pc.match_substring_regex(texts, f"^{pattern}$").false_count


def _distinct_cells(
    array: pa.Array, family: str | None, type_name: str, first_row: int
) -> pa.Array:
    """Each distinct value is converted once."""
    if family not in ("text", "int", "float", "bool", "date"):
        return one_by_one(_values(array, family), type_name, first_row)
    encoded = pc.dictionary_encode(array.cast(_TEXT) if family == "text" else array)
    try:
        return one_by_one(_values(encoded.dictionary, family), type_name, 0).take(encoded.indices)
    except arrays.BadCellError as error:
        row = pc.index(encoded.indices, error.row).as_py()
        raise arrays.BadCellError(first_row + row, error.cause) from None


def _values(array: pa.Array, family: str | None) -> list[Any]:
    if family == "float" and array.type != pa.float64():
        return [value and cells.Single(value) for value in _doubles(array).to_pylist()]
    try:
        if family == "utc":
            in_python = pa.timestamp("us", array.type.tz and "UTC")
            array = array.cast(options=pc.CastOptions(in_python, allow_time_truncate=True))
        values: list[Any] = array.to_pylist()
    except (OverflowError, ValueError):
        raise InvalidValueError(
            "a time outside the years 1 to 9999 cannot be declared as another type"
        ) from None
    return values
