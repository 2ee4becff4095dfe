"""A key column in front of a Polars, pandas or Arrow table, which keeps its type."""

import sys
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

import pyarrow as pa

from rowkey._keys.kinds import KindLike, kind_of
from rowkey._runtime import checks
from rowkey.columns import _arrays as arrays
from rowkey.columns import _known, _parts
from rowkey.columns import _output as output
from rowkey.columns._convert import to_text
from rowkey.columns._generating import generate
from rowkey.columns._hashing import derive_parts
from rowkey.columns._lazy import exact_column, expression
from rowkey.columns._parts import Fields
from rowkey.errors import InvalidValueError, WrongTypeError

Frame = TypeVar("Frame")


def with_keys(
    frame: Frame,
    kind: KindLike,
    *,
    name: str = "id",
    text: bool | None = None,
    prefix: str | None = None,
    known: object = None,
    on: Fields | None = None,
) -> Frame:
    """The frame with a column of new keys in front. A sequence gives dense ones.

    128-bit keys are text and the others integers, unless `text` says otherwise.

    `known` is a frame of rows that have keys, and `on` the fields of their natural key. Each row
    then gets the key that its natural key has there, and each new natural key gets one new key.

    Examples:
        >>> rows = Allocator(MemoryStore()).sequence("rows")
        >>> shops = columns.with_keys(pyarrow.table({"shop": ["a", "b"]}), rows)
        >>> today = pyarrow.table({"shop": ["c", "a", "c"]})
        >>> columns.with_keys(today, rows, known=shops, on="shop")["id"].to_pylist()
        [3, 1, 3]
    """
    table: Any = frame
    if _library(frame) == "lazy":
        raise WrongTypeError("a LazyFrame would get new keys each time it ran: collect() it first")
    check_new_name(name, names := _names(table))
    chosen = kind_of(kind, prefix)
    check_known(known, on)
    if on is None:
        keys = generate(chosen, len(table), text=output.wants_text(chosen.type, text))
        return _with_first(frame, name, keys)
    fields, parts = zip(*_parts.by_name(on, names), strict=True)
    _parts.check_among([name, *fields], _names(known), "of known")
    held: Any = known
    if _library(known) == "lazy":
        held = held.select(*map(exact_column, dict.fromkeys([name, *fields]))).collect()
    ours, theirs = [table[field] for field in fields], [held[field] for field in fields]
    keys = _known.keys_for(chosen, parts, ours, theirs, held[name])
    if _known.wants_text(chosen, text, _holds_text(held[name])):
        keys = to_text(keys, chosen)
    return _with_first(frame, name, keys)


def with_derived(
    frame: Frame, fields: Fields, *, name: str = "id", bits: int = 64, text: bool | None = None
) -> Frame:
    """The frame with a column in front, of the id that each row's `fields` derive in that order.

    A dict of fields declares their types. A Polars `LazyFrame` stays lazy.

    Examples:
        >>> table = pyarrow.table({"shop": [" a "], "sku": [41.0]})
        >>> keyed = columns.with_derived(table, {"shop": "trimmed", "sku": "int"}, text=True)
        >>> keyed["id"][0].as_py() == UnifiedId.derive("a", 41)
        True
    """
    table: Any = frame
    check_new_name(name, names := _names(table))
    chosen, parts = zip(*_parts.by_name(fields, names), strict=True)
    if _library(frame) == "lazy":
        key = expression(parts, list(map(exact_column, chosen)), bits, text)
        keyed: Frame = table.select(key.alias(name), sys.modules["polars"].all())
        return keyed
    keys = derive_parts(parts, [table[field] for field in chosen], bits, text)
    return _with_first(frame, name, keys)


def check_new_name(name: str, names: Sequence[object]) -> None:
    if not isinstance(name, str):
        raise checks.wrong_type("the key column's name", "text", name)
    if name in names:
        raise InvalidValueError(
            f"there is a column {name!r} already: drop it, or pass another name="
        )


def check_known(known: object, on: Fields | None) -> None:
    if (known is None) != (on is None):
        raise InvalidValueError(
            "known= and on= go together: the rows that have keys, and the fields to match them by. "
            "For the first load, known is an empty frame."
        )


def _holds_text(column: arrays.Column) -> bool:
    if (values := arrays.python_values(column)) is not None:
        return any(isinstance(value, str) for value in values[:1])
    return arrays.as_arrow(column, "known").type in arrays.TEXT_TYPES


def _library(frame: object) -> str | None:
    return _library_of(type(frame))  # type: ignore[arg-type]


@cache
def _library_of(cls: type) -> str | None:
    """Only a library that is loaded can have made a frame."""
    classes = {
        "arrow": (pa.Table, pa.RecordBatch),
        "polars": getattr(sys.modules.get("polars"), "DataFrame", ()),
        "lazy": getattr(sys.modules.get("polars"), "LazyFrame", ()),
        "pandas": getattr(sys.modules.get("pandas"), "DataFrame", ()),
    }
    return next((name for name, base in classes.items() if issubclass(cls, base)), None)


def _names(frame: Any) -> list[Any]:
    names: list[Any]
    match _library(frame):
        case "arrow":
            names = frame.schema.names
        case "polars":
            names = frame.columns
        case "pandas":
            names = frame.columns.tolist()
        case "lazy":
            names = list(frame.collect_schema())
        case _:
            expected = "a Polars or pandas DataFrame, or an Arrow table"
            raise checks.wrong_type("the frame", expected, frame)
    return names


def _with_first(frame: Frame, name: str, keys: pa.Array) -> Frame:
    table: Any = frame
    if _library(frame) == "polars":
        table = table.clone().insert_column(0, sys.modules["polars"].Series(name, keys))
    elif _library(frame) == "pandas":
        table = table.copy(deep=False)
        if pa.types.is_fixed_size_binary(keys.type):  # pandas cannot read that from its own files.
            keys = keys.cast(pa.large_binary())
        # Arrow-backed, so that a join which brings nulls does not turn the ids into floats.
        table.insert(0, name, sys.modules["pandas"].arrays.ArrowExtensionArray(keys))
    else:
        table = table.add_column(0, name, keys)
    keyed: Frame = table
    return keyed
