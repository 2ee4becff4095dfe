"""Cells as people write them, where what looks the same must not silently get another key."""

import pyarrow as pa
import pyarrow.compute as pc

from rowkey._runtime import checks
from rowkey.columns import _declared as declared
from rowkey.columns import _layouts as layouts
from rowkey.columns._arrays import BadCellError
from rowkey.columns._parts import Part


def checked(cells: pa.Array, part: Part) -> pa.Array:
    """The cells of a CSV's field as text, from their bytes."""
    if part.type == "bytes":
        return cells
    texts = _decoded(cells, part)
    if part.type is None:
        require_tidy(texts, part)
    elif part.type == "trimmed" and not layouts.field_of(texts).is_surely_trimmed():
        fault = "has a space before its quote, which makes the quotes part of it: remove the space"
        _refuse_first(pc.match_substring_regex(texts, r'(?s)^\s+".*"\s*$'), texts, part, fault)
    return texts


def require_tidy(texts: pa.Array, part: Part) -> None:
    if (tidy := declared.trimmed(texts)) is not texts:
        fault = f"is padded or has decomposed accents: {part.advice('trimmed', 'text')}"
        _refuse_first(pc.not_equal(tidy, texts.cast(tidy.type)), texts, part, fault)


def _refuse_first(bad: pa.Array, texts: pa.Array, part: Part, fault: str) -> None:
    if (row := pc.index(bad, True).as_py()) >= 0:
        raise BadCellError(row, f"in {part.label}, {checks.quote(texts[row].as_py())} {fault}")


def _decoded(cells: pa.Array, part: Part) -> pa.Array:
    try:
        return cells.cast(pa.string())
    except pa.ArrowInvalid:
        row, cell = next(
            (row, cell)
            for row, cell in enumerate(cells.to_pylist())
            if cell.decode(errors="ignore").encode() != cell
        )
    raise BadCellError(row, f"in {part.label}, {checks.quote(cell)} is not UTF-8: pass --encoding")
