"""The parts of a natural key: which columns, of which declared types, and what is refused."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from rowkey._runtime import checks
from rowkey.columns import _arrays as arrays
from rowkey.columns import _cells as cells
from rowkey.columns import _declared as declared
from rowkey.columns import _layouts as layouts
from rowkey.columns._arrays import Column
from rowkey.columns._rows import Field
from rowkey.errors import InvalidValueError, WrongTypeError

Fields: TypeAlias = str | Sequence[str] | Mapping[str, str | None]
"""A column's name, several in order, or each with its declared type."""

MOST_PARTS = 500
_FLOATS = "floats, whose digits depend on rounding", "int", "decimal", "float"
_NAIVE_TIMES = "naive times", "utc", "date"
_16_BYTES = "values of 16 bytes, which other readers take for UUIDs", "uuid", "bytes"
_ARROW_TYPE_OF: dict[type, pa.DataType] = {
    str: pa.large_string(),
    bytes: pa.large_binary(),
    int: pa.int64(),
    float: pa.float64(),
    date: pa.date32(),
}


class Part(NamedTuple):
    """One column of a natural key."""

    label: str
    """What errors call it."""
    type: str | None
    example: tuple[str, str]
    """What stands before and after a type's name, where the caller declares one."""

    def read(self, column: Column) -> pa.ChunkedArray:
        """The whole column in Arrow, with nothing lost."""
        values = arrays.python_values(column)
        array = arrays.as_arrow(column if values is None else self._of_objects(values), self.label)
        if values is None or self.type is None:
            self.check(array.type, array)
        return array

    def check(self, found: pa.DataType, values: pa.ChunkedArray | None = None) -> None:
        """Refuse what has no key, or more than one."""
        family = layouts.family_of(found)
        if family is None:
            raise underivable(self.label, found)
        if self.type is not None:
            return
        if family == "float":
            raise self.undeclared(*_FLOATS)
        if family == "utc" and found.tz is None:
            raise self.undeclared(*_NAIVE_TIMES)
        if family == "bytes" and values is not None and _has_only_16_bytes(values):
            raise self.undeclared(*_16_BYTES)

    def field(self, batch: pa.Array, first_row: int) -> Field:
        if self.type is None:
            return layouts.field_of(batch)
        try:
            return declared.field_of(batch, self.type, first_row)
        except arrays.BadCellError as error:
            raise self._named(error) from None

    def undeclared(self, what: str, *types: str) -> WrongTypeError:
        return WrongTypeError(f"{self.label} holds {what}: {self.advice(*types)}")

    def advice(self, *types: str) -> str:
        return f"declare it as {' or '.join(types)}, as in {types[0].join(self.example)}"

    def _of_objects(self, values: list[Any]) -> pa.Array:
        # Of mixed values, Arrow would make bytes of text, and floats or decimals of integers.
        classes = set(map(type, values)) - {type(None)}
        if len(classes) == 1 and (arrow_type := _ARROW_TYPE_OF.get(classes.pop())):
            with suppress(UnicodeError, OverflowError):
                return pa.array(values, arrow_type)
        try:
            if self.type is None:
                return layouts.framed_one_by_one(values, 0, self._unambiguous)
            return declared.one_by_one(values, self.type, 0)
        except arrays.BadCellError as error:
            raise self._named(error) from None

    def _unambiguous(self, value: object) -> object:
        if isinstance(value, float):
            raise InvalidValueError(f"it is a float: {self.advice(*_FLOATS[1:])}")
        if isinstance(value, datetime) and value.utcoffset() is None:
            raise InvalidValueError(f"it is a naive time: {self.advice(*_NAIVE_TIMES[1:])}")
        return value

    def _named(self, error: arrays.BadCellError) -> arrays.BadCellError:
        where = f"{self.label}, declared {self.type}" if self.type else self.label
        return arrays.BadCellError(error.row, f"in {where}, {error.cause}")


def underivable(label: str, found: object) -> WrongTypeError:
    return WrongTypeError(
        f"{label} is {found}: an id is derived from text, bytes, numbers, booleans, UUIDs, dates "
        "and times"
    )


def _has_only_16_bytes(values: pa.ChunkedArray) -> bool:
    for part in (values.slice(0, 100), values):  # Most columns show it at once.
        lengths = pc.binary_length(part.cast(pa.large_binary()))
        if pc.any(pc.not_equal(lengths, 16)).as_py():
            return False
    return True


def checked_type(type_name: object) -> str | None:
    if type_name is None or (isinstance(type_name, str) and type_name in cells.TYPES):
        return type_name
    raise InvalidValueError(
        f"unknown type {checks.quote(type_name)}: use one of {', '.join(cells.TYPES)}"
    )


def check_count(count: int) -> None:
    if not count:
        raise InvalidValueError("a natural key needs at least one column")
    if count > MOST_PARTS:
        raise InvalidValueError(f"a natural key may have {MOST_PARTS} columns at most")


def in_order(labels: Sequence[str], types: Sequence[str | None] | None) -> list[Part]:
    """For columns that are passed one by one, with a list of their types."""
    check_count(count := len(labels))
    types = [None] * count if types is None else types
    if not isinstance(types, list | tuple) or len(types) != count:
        raise InvalidValueError(f"types must be a list with a type or None for each of {count}")
    return [
        Part(label, checked_type(each), _in_a_list(position, count))
        for position, (label, each) in enumerate(zip(labels, types, strict=True))
    ]


def of_expressions(
    given: Sequence[Any], types: Sequence[str | None] | None
) -> tuple[list[Any], list[Part]]:
    """For names and an engine's own expressions with a list of their types, or one dict of both."""
    if len(given) == 1 and isinstance(given[0], Mapping) and types is None:
        names, parts = zip(*by_name(given[0], None), strict=True)
        return list(names), list(parts)
    for each in given:
        if isinstance(each, Mapping | list | tuple | set):
            raise checks.wrong_type("each field", "a name or an expression", each)
    labels = [
        f"the column {each!r}" if isinstance(each, str) else f"field {number}"
        for number, each in enumerate(given, 1)
    ]
    return list(given), in_order(labels, types)


def _in_a_list(position: int, count: int) -> tuple[str, str]:
    return "types=[" + "None, " * position + "'", "'" + ", None" * (count - position - 1) + "]"


def by_name(fields: Fields, names: Sequence[object] | None) -> list[tuple[str, Part]]:
    """Each field's name and its part. They must be among `names`, if those are known."""
    if isinstance(fields, (set, frozenset)):
        raise checks.wrong_type("the fields, whose order matters,", "a list", fields)
    listed = [fields] if isinstance(fields, str) else list(fields)
    types = fields if isinstance(fields, Mapping) else {}
    check_count(len(listed))
    if names is not None:
        check_among(listed, names, "of the frame")
    return [(name, _named(name, checked_type(types.get(name)))) for name in listed]


@lru_cache(typed=True)
def _named(name: str, type_name: str | None) -> Part:
    return Part(f"the column {name!r}", type_name, (f"{{{name!r}: '", "'}"))


def check_among(wanted: Sequence[str], names: Sequence[object], whose: str) -> None:
    for name in wanted:
        if (count := names.count(name)) != 1:
            raise InvalidValueError(
                f"expected one column {name!r}, found {count} among those {whose}: "
                + checks.quote(names)
            )
