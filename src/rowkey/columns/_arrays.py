"""Columns on their way in: to pyarrow without loss, and errors that name the row."""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from rowkey._runtime import checks
from rowkey.errors import InvalidValueError, WrongTypeError

Column: TypeAlias = "pa.Array | pa.ChunkedArray | Collection[object]"
"""What users pass: an Arrow array, a list, or a Polars, pandas or NumPy column."""

_ARROW = (pa.Array, pa.ChunkedArray)
TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())
BYTES_TYPES = (pa.binary(), pa.large_binary(), pa.binary_view())


class BadCellError(InvalidValueError):
    """`row` counts from 0."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(row, cause)
        self.row, self.cause = row, cause

    def __str__(self) -> str:
        return f"row {self.row}: {self.cause}"


def on_some_batch(call: Callable[..., pa.Array], *arguments: Any) -> pa.Array:
    """Where an engine hands us a part of a query, a row's number would mislead."""
    try:
        return call(*arguments)
    except BadCellError as error:
        raise InvalidValueError(error.cause) from None


def each_cell(values: list[Any], first_row: int, convert: Callable[[Any], Any]) -> list[Any]:
    """The scalar call on each value that is not null: slow, but it can say what is wrong."""
    converted: list[Any] = []
    try:
        for value in values:
            converted.append(None if value is None else convert(value))
    except InvalidValueError as error:
        shown, cause = checks.quote(value), str(error)
        cause = cause if shown in cause else f"{shown}: {cause}"
        raise BadCellError(first_row + len(converted), cause) from None
    return converted


def label_of(column: Column, otherwise: str = "the column") -> str:
    name = None if isinstance(column, _ARROW) else getattr(column, "name", None)
    return f"the column {name!r}" if name else otherwise


@cache
def _has(cls: type, attribute: str) -> bool:
    """Polars and pandas take microseconds to say no of an object."""
    return hasattr(cls, attribute)


def python_values(column: Any) -> list[Any] | None:
    """The values, if it is a column of Python objects."""
    if isinstance(column, _ARROW):
        return None
    if isinstance(column, (list, tuple, range)):
        return list(column)
    if not _is_of_objects(getattr(column, "dtype", None)):
        return None
    is_pandas = hasattr(column, "notna")  # There, NaN and NaT stand for a missing object.
    return list(column.where(column.notna(), None) if is_pandas else column)


def _is_of_objects(dtype: Any) -> bool:
    # Polars would export its objects as their addresses, and Arrow has no 128-bit integer.
    return type(dtype).__name__ in ("ObjectDType", "Object", "Int128", "UInt128")


def as_arrow(column: Column, label: str) -> pa.ChunkedArray:
    """A chunked array, with any dictionary or run encoding undone."""
    if isinstance(column, (str, bytes, dict)) or not hasattr(column, "__len__"):
        raise checks.wrong_type(label, "an array or a list", column)
    try:
        array = _chunked(column)
    except (pa.ArrowException, TypeError, OverflowError) as error:
        raise WrongTypeError(f"{label} cannot be read as an Arrow array: {error}") from None
    found = array.type
    if isinstance(found, pa.DictionaryType):
        plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
        plain |= {pa.string(): pa.large_string(), pa.binary(): pa.large_binary()}
        value_type = plain.get(found.value_type, found.value_type)
        chunks = [chunk.dictionary.cast(value_type).take(chunk.indices) for chunk in array.chunks]
        array = pa.chunked_array(chunks, value_type)
    elif isinstance(found, pa.RunEndEncodedType):
        array = pc.run_end_decode(array)
    # A reader has to guess the type of a column that holds nothing.
    return pa.chunked_array([pa.nulls(len(array))]) if array.null_count == len(array) else array


def as_ids(column: Column, label: str) -> pa.ChunkedArray:
    """As `as_arrow`, for ids that must not have been rounded."""
    array = as_arrow(column, label)
    if pa.types.is_floating(array.type):
        raise WrongTypeError(
            f"{label} holds floats, which round 64-bit numbers: use an integer, decimal or text "
            'type. pandas makes floats of integers beside a null, unless the dtype is "Int64".'
        )
    return array


def _chunked(column: Any) -> pa.ChunkedArray:
    if not isinstance(column, _ARROW):
        cls: type = type(column)
        is_pandas = _has(cls, "isna")
        if _has(cls, "__arrow_c_stream__") and not is_pandas:
            return pa.chunked_array(column)
        # A Series would first be searched for attributes among its labels.
        column = pa.array(column.values if _is_plain(column) else column, from_pandas=is_pandas)
    return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])


def _is_plain(column: Any) -> bool:
    """Whether it is a pandas Series whose `values` lose nothing, as they would a time zone."""
    cls: type = type(column)
    return _has(cls, "iloc") and column.dtype.kind != "M"


def packed(array: pa.Array) -> pa.Buffer:
    """The buffer of an array of fixed width, from its first row."""
    width = array.type.byte_width
    return array.buffers()[1].slice(array.offset * width, len(array) * width)
