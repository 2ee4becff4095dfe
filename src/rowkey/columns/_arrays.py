"""Columns on their way in: to pyarrow without loss, and errors that name the row."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from rowkey._runtime import checks
from rowkey.errors import InvalidValueError, WrongTypeError

Column: TypeAlias = "pa.Array | pa.ChunkedArray | Collection[object]"
"""What users pass: an Arrow array, a list, or a Polars, pandas or NumPy column."""

TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())
BYTES_TYPES = (pa.binary(), pa.large_binary(), pa.binary_view())


class BadCellError(InvalidValueError):
    """`row` counts from 0."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(row, cause)
        self.row, self.cause = row, cause

    def __str__(self) -> str:
        return f"row {self.row}: {self.cause}"


@contextmanager
def in_some_batch() -> Iterator[None]:
    """Where an engine hands us a part of a query, a row's number would mislead."""
    try:
        yield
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
    name = getattr(column, "name", None)
    return f"the column {name!r}" if name else otherwise


def python_values(column: Any) -> list[Any] | None:
    """The values, if it is a column of Python objects."""
    if isinstance(column, list | tuple | range):
        return list(column)
    # Polars would export its objects as their addresses, and Arrow has no 128-bit integer.
    if str(getattr(column, "dtype", None)).lower() not in ("object", "int128", "uint128"):
        return None
    is_pandas = hasattr(column, "notna")  # There, NaN and NaT stand for a missing object.
    return list(column.where(column.notna(), None) if is_pandas else column)


def as_arrow(column: Column, label: str) -> pa.ChunkedArray:
    """A chunked array, with any dictionary or run encoding undone."""
    if isinstance(column, str | bytes | dict) or not hasattr(column, "__len__"):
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


def _chunked(column: Column) -> pa.ChunkedArray:
    if isinstance(column, pa.ChunkedArray):
        return column
    is_pandas = hasattr(column, "isna")
    if hasattr(column, "__arrow_c_stream__") and not is_pandas:
        return pa.chunked_array(column)
    array = column if isinstance(column, pa.Array) else pa.array(column, from_pandas=is_pandas)
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def packed(array: pa.Array) -> pa.Buffer:
    """The buffer of an array of fixed width, from its first row."""
    width = array.type.byte_width
    return array.buffers()[1].slice(array.offset * width, len(array) * width)
