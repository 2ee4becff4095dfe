"""Give new rows their keys."""

from collections.abc import Iterable
from contextlib import suppress
from numbers import Integral
from typing import Any, NamedTuple

from rowkey._keys.sources import KeySource
from rowkey._keys.types import INTEGER
from rowkey._orm.allocated import ColumnKeys
from rowkey.errors import InvalidValueError


class Share(NamedTuple):
    """Rows that take one attribute from one source. A row is its object's `__dict__`."""

    source: KeySource[Any]
    attribute: str
    rows: list[dict[str, Any]]


def assign(shares: list[Share]) -> list[Share]:
    """Returns the rows that had no key. They have one now, unless the database must assign it."""
    for source, attribute, rows in shares:
        skip_explicit(source, [row.get(attribute) for row in rows])
    # Only now, since a later share may have had an explicit key for the same table.
    assigned = []
    try:
        for source, attribute, rows in shares:
            keyless = [row for row in rows if row.get(attribute) is None]
            assigned.append(Share(source, attribute, keyless))
            for row, key in zip(keyless, source.many(len(keyless)), strict=False):
                row[attribute] = key
    except BaseException:
        take_back(assigned)
        raise
    return assigned


def assign_ahead(shares: list[Share], is_in_transaction: bool) -> list[Share]:
    """As `assign`, for keys that are wanted before any INSERT: all of them, or none."""
    for share in shares:
        if isinstance(share.source, ColumnKeys):
            share.source.is_durable = not is_in_transaction
    assigned = assign(shares)
    for _, attribute, rows in assigned:
        if rows and rows[0].get(attribute) is None:
            take_back(assigned)
            raise InvalidValueError(
                f"only the database may assign {attribute!r}: its table must exist, the role needs "
                "USAGE on its sequence, and it must not be GENERATED ALWAYS"
            )
    return assigned


def take_back(assigned: Iterable[Share]) -> None:
    """Left on its object, a key whose INSERT failed would pass for an explicit one next time."""
    for _, attribute, rows in assigned:
        for row in rows:
            row[attribute] = None


def suspect(source: KeySource[Any]) -> None:
    """After an INSERT has failed, perhaps on another writer's row."""
    if isinstance(source, ColumnKeys):
        source.suspect()


def look_first(source: KeySource[Any]) -> None:
    """For an INSERT that handles conflicts: another writer's row under our key would be one."""
    if isinstance(source, ColumnKeys):
        source.looks_first = True


def skip_explicit(source: KeySource[Any], values: Iterable[object]) -> None:
    """`values` are a column's, and may also be `None` or SQL expressions."""
    if isinstance(source, ColumnKeys):
        keys = [as_integer(value) for value in values if value is not None]
        if whole := [key for key in keys if isinstance(key, int)]:
            source.skip_past(whole)
        if len(whole) < len(keys):
            source.suspect()  # Only the database knows what these come to.


def as_integer(value: object) -> object:
    """A key's text or NumPy's integer as an `int`. The ORM is left to refuse what is no key."""
    if type(value) is not int and isinstance(value, str | Integral):
        with suppress(InvalidValueError):
            return INTEGER.parse(value)
    return value
