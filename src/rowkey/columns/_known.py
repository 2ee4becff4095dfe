"""Keys for rows whose natural keys may have one already."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from rowkey._keys.kinds import Kind
from rowkey._runtime import checks
from rowkey.columns import _convert as convert
from rowkey.columns import _layouts as layouts
from rowkey.columns import _output as output
from rowkey.columns._arrays import BadCellError, Column
from rowkey.columns._generating import generate
from rowkey.columns._numbering import Numbering
from rowkey.columns._parts import Part
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    from typing_extensions import Buffer

_FAMILY_OF_TAG = {"s": "text", "y": "bytes", "i": "int", "I": "int", "m": "decimal", "b": "bool",
                  "u": "uuid", "d": "date", "t": "utc"}  # fmt: skip


def keys_for(
    kind: Kind,
    parts: Sequence[Part],
    columns: Sequence[Column],
    known_columns: Sequence[Column],
    known_keys: Column,
) -> pa.Array:
    """The stored form of each row's key: the known one, or one new key for each new natural key."""
    known_parts = [of_known(part) for part in parts]
    ours = [part.read(column) for part, column in zip(parts, columns, strict=True)]
    theirs = [part.read(column) for part, column in zip(known_parts, known_columns, strict=True)]
    for part, one, other in zip(parts, ours, theirs, strict=True):
        check_alike(part, _families(one), _families(other))
    held = held_keys(known_keys, kind)

    # A known natural key's number is its first row there, and the new ones follow those rows.
    numbering = Numbering()
    first_rows = _numbers(numbering, known_parts, theirs, True)
    if (row := pc.index(pc.not_equal(held.take(first_rows), held), True).as_py()) >= 0:
        raise InvalidValueError(
            f"rows {first_rows[row]} and {row} of known have one natural key, "
            f"{_shown(known_columns, row)}, and two keys"
        )
    numbers = _numbers(numbering, parts, ours, False)
    if (count := numbering.next_number - len(held)) and len(held):
        kind.source.stay_above(lambda most: held.take(pc.top_k_unstable(held, most)).to_pylist())
    return pa.concat_arrays([held, generate(kind, count)]).take(numbers)


def wants_text(kind: Kind, text: bool | None, holds_text: bool) -> bool:
    """Unless `text` says otherwise, keys that are text in known stay text."""
    return output.wants_text(kind.type, text) or (text is None and holds_text)


def of_known(part: Part) -> Part:
    return part._replace(label=f"{part.label} of known")


def held_keys(known_keys: Column, kind: Kind) -> pa.Array:
    """In their stored form."""
    try:
        held = convert.from_text(known_keys, kind)
    except BadCellError as error:
        raise BadCellError(error.row, f"in the keys of known, {error.cause}") from None
    if held.null_count:
        raise BadCellError(pc.index(held.is_null(), True).as_py(), "known has a row with no key")
    return held


def check_alike(part: Part, ours: set[str], theirs: set[str]) -> None:
    """Where the two sides were read as different types, every row would pass for a new one."""
    if part.type is None and ours and theirs and not ours & theirs:
        one, other = min(ours), min(theirs)
        raise part.undeclared(f"{one} values, and {other} values in known", other, one)


def family(found: pa.DataType) -> set[str]:
    return {str(layouts.family_of(found))} - {"null"}


def _families(column: pa.ChunkedArray) -> set[str]:
    if layouts.family_of(column.type) != "framed":
        return family(column.type)
    tags = (pc.unique(pc.binary_slice(chunk.storage, 0, 1)).drop_null() for chunk in column.chunks)
    letters = {tag.as_py().decode() for found in tags for tag in found}
    return {_FAMILY_OF_TAG[letter] for letter in letters - {"n"}}


def _numbers(
    numbering: Numbering, parts: Sequence[Part], columns: list[pa.ChunkedArray], are_known: bool
) -> pa.Array:
    def fill(first_row: int, slices: list[pa.Array], out: Buffer) -> None:
        fields = [part.field(each, first_row) for part, each in zip(parts, slices, strict=True)]
        numbering.number(fields, out, are_known)

    work = output.batches_over(columns, fill)
    return output.fixed(len(columns[0]), pa.uint32(), work, in_order=True)


def _shown(columns: Sequence[Column], row: int) -> str:
    cells = (next(islice(column, row, None)) for column in columns)
    return checks.quote(
        tuple(each.as_py() if isinstance(each, pa.Scalar) else each for each in cells)
    )
