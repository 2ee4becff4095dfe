"""The integer keys of a database, and how far each has come."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from rowkey._allocation import strays
from rowkey._audit.findings import Inspection
from rowkey._databases.counters import DEFAULT_TABLE
from rowkey._databases.schema import Column, Generator
from rowkey._databases.surveying import SMALL_TABLE, Counter, Unreadable

_FAR_APART = 2**32


@dataclass(eq=False)
class Key:
    column: Column
    limits: range
    top_row: int | None = None
    """The furthest key of a row, stray keys apart."""
    is_estimate: bool = False
    is_scattered: bool = False
    """Whether its values are spread over all 64 bits, and so are not counted up."""
    counter: Counter | None = None
    references: list[Column] = field(default_factory=list)
    runs_out: date | None = None

    @property
    def rises(self) -> bool:
        return not self.column.generator or self.column.generator.step > 0

    @property
    def has_wrapped(self) -> bool:
        """Whether it was restarted below zero, to use the other half of its range."""
        generator = self.column.generator
        return bool(self.rises and generator and (generator.last or 0) < 0 < (self.top_row or 0))

    @property
    def position(self) -> int | None:
        """The furthest key that was given out."""
        generator = self.column.generator
        if self.has_wrapped and generator:
            return generator.last
        given = [self.top_row, generator and generator.last, self.counter and self.counter.value]
        known = [each for each in given if isinstance(each, int)]
        return (max if self.rises else min)(known, default=None)

    def limit_of(self, point: Column | Generator) -> int:
        limits = point.limits or self.limits
        return 0 if self.has_wrapped else limits[-1] if self.rises else limits[0]

    def used_of(self, point: Column | Generator) -> float:
        position, limits = self.position or 0, point.limits or self.limits
        if self.has_wrapped:
            return 1 + position / (limits.stop - limits.start)
        return max(position / limit, 0) if (limit := self.limit_of(point)) else 1

    @property
    def points(self) -> list[Column | Generator]:
        """All that must hold its values."""
        own = [self.column.generator] if self.column.generator else []
        return [self.column, *own, *self.references]

    @property
    def narrowest(self) -> Column | Generator:
        return min(self.points, key=lambda point: abs(self.limit_of(point)))


def _is_key(inspection: Inspection, column: Column) -> bool:
    if column in inspection.parents and inspection.root_of(column) is not column:
        return False
    key = column.table.primary_key
    # A partitioned table's key also holds the columns that it is partitioned by.
    own = [each for each in key if each not in column.table.partitioned_by] or key
    is_id = column in key and column.name.lower() == "id"
    return bool(column.generator or own == [column] or is_id or inspection.children.get(column))


def read_keys(inspection: Inspection) -> list[Key]:
    keys = [
        Key(column, column.limits)
        for column in inspection.columns
        if column.limits and _is_key(inspection, column)
    ]
    _read_rows(inspection, keys)
    inspection.surveyor.read_generators([key.column for key in keys])
    for key in keys:
        generator = key.column.generator
        if generator and generator.can_lag and generator.last is None:
            _report_unread(inspection, key, generator)
    _read_counters(inspection, keys)
    return keys


def _report_unread(inspection: Inspection, key: Key, generator: Generator) -> None:
    """One that shows no value has given none, which says enough if the table is empty."""
    if generator.fault or key.top_row:
        cause = generator.fault or "its next value is denied to this role"
        inspection.unseen(
            key.column, f"For {key.column.label}, {generator.label}", cause, generator
        )


def _column_of(key: Key) -> Column:
    return key.column


def _read_rows(inspection: Inspection, keys: list[Key]) -> None:
    surveyor = inspection.surveyor
    sizes = inspection.ask(
        [key for key in keys if not key.column.is_indexed],
        lambda key: surveyor.rows_up_to(key.column, SMALL_TABLE + 1),
        _column_of,
    )
    large = {key: None for key, size in sizes.items() if size > SMALL_TABLE}
    estimates = inspection.ask(
        [*large], lambda key: surveyor.estimated_highest(key.column), _column_of
    )
    for key, estimate in estimates.items():
        if estimate is not None and key.rises:
            key.top_row, key.is_estimate = int(estimate), True
        else:
            message = f"The highest of {key.column.label} is unknown, as only a scan could find it."
            fix = inspection.mender.add_index([key.column])
            inspection.report("unseen", "warning", key.column, message, fix)
    rest = [key for key in keys if key not in large]
    ends = inspection.ask(rest, lambda key: surveyor.ends(key.column, key.rises), _column_of)
    for key, end in ends.items():
        key.top_row = int(end or 0)
        if key.rises and strays.may_be_stray(key.top_row, min(key.limits[-1], 2**63)):
            _look_at_the_top(inspection, key)
    wide = [key for key in ends if key.limits[-1] >= 2**62 and not _has_sequence(key)]
    lowest = inspection.ask(wide, lambda key: surveyor.ends(key.column, False), _column_of)
    for key, end in lowest.items():
        # One stray key is also far from the next, but above keys that were counted from 1.
        key.is_scattered = (end or 0) < -(2**56) or (key.is_scattered and end > _FAR_APART)
    for key in keys:
        key.is_scattered &= key in lowest


def _has_sequence(key: Key) -> bool:
    """The other generators follow whatever keys the rows are given."""
    return bool(key.column.generator and key.column.generator.can_lag)


def _look_at_the_top(inspection: Inspection, key: Key) -> None:
    surveyor = inspection.surveyor
    found = surveyor.attempt(surveyor.ends(key.column, True, strays.MOST_STRAYS))
    if isinstance(found, Unreadable) or len(found) < 2:  # One row alone is no stray.
        return
    rows = [int(value) for (value,) in found]
    key.is_scattered = rows[0] - rows[-1] > _FAR_APART * len(rows)
    key.top_row = strays.highest_regular_of(rows, key.limits[-1]) or rows[0]


def _counter_names(column: Column) -> Iterator[str]:
    table = column.table
    suffix = "" if table.primary_key == [column] else f".{column.name}"
    yield from (name + suffix for name in (f"{table.schema}.{table.name}", table.label))


def _read_counters(inspection: Inspection, keys: list[Key]) -> None:
    """A column that has a generator takes no keys from a counter, even if one is left."""
    counters = inspection.surveyor.counters(inspection.tables)
    if isinstance(counters, Unreadable):
        owners = [table for table in inspection.tables if table.name == DEFAULT_TABLE]
        fix = inspection.mender.grant(owners[0]) if owners and "denied" in counters.cause else None
        message = f"The counters could not be read: {counters.cause}."
        remedy = "Audit it again when the counters can be read."
        inspection.report("unseen", "warning", (DEFAULT_TABLE, None), message, fix, remedy)
        return
    named = {counter.name: counter for counter in counters}
    for key in keys:
        if not key.column.generator:
            own = [named[name] for name in _counter_names(key.column) if name in named]
            key.counter = max(own, key=lambda counter: counter.value, default=None)
