"""A key column in front of a Polars, pandas or Arrow table, which keeps its type."""

import sys
from collections.abc import Sequence
from typing import Any, TypeVar

import pyarrow as pa

from rowkey._keys.kinds import KindLike
from rowkey._runtime import checks
from rowkey.columns._generating import generate
from rowkey.columns._hashing import derive_fields
from rowkey.errors import InvalidValueError, WrongTypeError

Frame = TypeVar("Frame")


def with_keys(
    frame: Frame, kind: KindLike, *, name: str = "id", text: bool = False, prefix: str | None = None
) -> Frame:
    """The frame with a column of new keys in front. A sequence gives dense ones.

    Examples:
        >>> columns.with_keys(pyarrow.table({"n": [1, 2]}), "uuid7").column_names
        ['id', 'n']
    """
    table: Any = frame
    check_new_name(name, _names(table))
    return _with_first(frame, name, generate(kind, len(table), text=text, prefix=prefix))


def with_derived(
    frame: Frame,
    fields: str | Sequence[str],
    *,
    name: str = "id",
    bits: int = 64,
    text: bool = False,
) -> Frame:
    """The frame with a column in front, of the id that each row's `fields` derive in that order."""
    table: Any = frame
    check_new_name(name, names := _names(table))
    fields = checked_fields(fields, names)
    keys = derive_fields(fields, [table[field] for field in fields], bits, text)
    return _with_first(frame, name, keys)


def check_new_name(name: str, names: Sequence[object]) -> None:
    if not isinstance(name, str):
        raise checks.wrong_type("the key column's name", "text", name)
    if name in names:
        raise InvalidValueError(
            f"there is a column {name!r} already: drop it, or pass another name="
        )


def checked_fields(fields: str | Sequence[str], names: Sequence[object]) -> list[str]:
    if isinstance(fields, set | frozenset):
        raise checks.wrong_type("the fields, whose order matters,", "a list", fields)
    fields = [fields] if isinstance(fields, str) else list(fields)
    for field in fields:
        if (count := names.count(field)) != 1:
            raise InvalidValueError(
                f"expected one column {field!r}, found {count} among {checks.quote(names)}"
            )
    return fields


def _is_from(library: str, frame: object, cls: str = "DataFrame") -> bool:
    return library in sys.modules and isinstance(frame, getattr(sys.modules[library], cls))


def _names(frame: Any) -> Sequence[object]:
    if isinstance(frame, pa.Table | pa.RecordBatch):
        return list(frame.schema.names)
    if _is_from("polars", frame) or _is_from("pandas", frame):
        return list(frame.columns)
    if _is_from("polars", frame, "LazyFrame"):
        raise WrongTypeError("a LazyFrame would get new keys each time it ran: collect() it first")
    raise checks.wrong_type("the frame", "a Polars or pandas DataFrame, or an Arrow table", frame)


def _with_first(frame: Frame, name: str, keys: pa.Array) -> Frame:
    table: Any = frame
    if _is_from("polars", frame):
        table = table.clone().insert_column(0, sys.modules["polars"].Series(name, keys))
    elif _is_from("pandas", frame):
        table = table.copy(deep=False)
        # Arrow-backed, so that a join which brings nulls does not turn the ids into floats.
        table.insert(0, name, sys.modules["pandas"].arrays.ArrowExtensionArray(keys))
    else:
        table = table.add_column(0, name, keys)
    keyed: Frame = table
    return keyed
