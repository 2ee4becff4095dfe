"""Give new rows their keys."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from rowkey._keys.sources import KeySource
from rowkey._keys.types import INTEGER


class Share(NamedTuple):
    """Rows that take one attribute from one source. A row is its object's `__dict__`."""

    source: KeySource[Any]
    attribute: str
    rows: list[dict[str, Any]]


def assign(shares: list[Share]) -> list[Share]:
    """Returns the rows that were given a key."""
    for source, attribute, rows in shares:
        skip_explicit(source, [row.get(attribute) for row in rows])
    # Only now, since a later share may have had an explicit key for the same table.
    assigned = []
    for source, attribute, rows in shares:
        keyless = [row for row in rows if row.get(attribute) is None]
        for row, key in zip(keyless, source.many(len(keyless)), strict=True):
            row[attribute] = key
        assigned.append(Share(source, attribute, keyless))
    return assigned


def take_back(assigned: Iterable[Share]) -> None:
    """Left on its object, a key whose INSERT failed would pass for an explicit one next time."""
    for _, attribute, rows in assigned:
        for row in rows:
            row[attribute] = None


def skip_explicit(source: KeySource[Any], values: list[object]) -> None:
    """`values` are a column's, and may also be `None` or SQL expressions."""
    if source.type is INTEGER and (
        keys := [INTEGER.parse(value) for value in values if isinstance(value, int | str)]
    ):
        source.skip_past(max(keys))
