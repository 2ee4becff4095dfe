"""Keys for rows whose natural keys may have one already, by joins on the executors.

Both sides are matched by their 128-bit derived id, so nulls and declared types work as in a frame.
"""

from __future__ import annotations

from collections.abc import Callable

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql

from rowkey import columns
from rowkey._keys.kinds import KindLike, kind_of
from rowkey._runtime import checks
from rowkey.columns import _known, _layouts, _parts
from rowkey.columns._parts import Fields, Part
from rowkey.errors import InvalidValueError
from rowkey.spark import _frames as frames
from rowkey.spark._deriving import derived_column
from rowkey.spark._functions import keys_column
from rowkey.spark._pinning import Pin

_NATURAL, _POSITION, _KEY, _OTHER = (f"_rowkey_{each}" for each in ("on", "at", "key", "other"))


class Known:
    """The rows that have keys, in the column `name`."""

    def __init__(
        self, rows: DataFrame, name: str, kind: KindLike, prefix: str | None, text: bool | None
    ) -> None:
        frames.check_frame(rows, "known")
        _parts.check_among([name], rows.columns, "of known")
        self._rows, self._name, self._kind = rows, name, kind_of(kind, prefix)
        # The executors only read keys, and need no counter or store for that.
        self._read_as = "snowflake" if self._kind.is_counted else self._kind.name
        holds_text = _layouts.family_of(frames.arrow_type(rows, name)) == "text"
        self._text = _known.wants_text(self._kind, text, holds_text)

    def assign(
        self,
        frame: DataFrame,
        on: Fields,
        pin: Pin,
        add: Callable[[DataFrame, str, bool], DataFrame],
    ) -> DataFrame:
        """`add` gives a frame a column of new keys."""
        names, parts = frames.checked_parts(frame, on)
        _parts.check_among(names, self._rows.columns, "of known")
        for name, part in zip(names, parts, strict=True):
            _known.of_known(part).check(theirs := frames.arrow_type(self._rows, name))
            _known.check_alike(part, *map(_known.family, (frames.arrow_type(frame, name), theirs)))
        held = self._held(names, parts, pin)
        position = sql.monotonically_increasing_id().alias(_POSITION)
        rows = pin(frame.select(_natural(parts, names), position, "*"))
        firsts = rows.groupBy(_NATURAL).agg(sql.min(_POSITION).alias(_POSITION))
        new = firsts.join(held, _NATURAL, "left_anti").orderBy(_POSITION).select(_NATURAL)
        keys = held.unionByName(add(new, _KEY, self._text))
        keyed = rows.join(keys, _NATURAL).orderBy(_POSITION)
        return keyed.withColumnRenamed(_KEY, self._name).select(
            frames.column(self._name), *map(frames.column, frame.columns)
        )

    def _held(self, names: list[str], parts: list[Part], pin: Pin) -> DataFrame:
        """Each natural key once, with its key."""
        natural = _natural([_known.of_known(part) for part in parts], names)
        pairs = self._rows.select(natural, self._keys().alias(_KEY)).groupBy(_NATURAL)
        held = pin(pairs.agg(sql.min(_KEY).alias(_KEY), sql.max(_KEY).alias(_OTHER)))
        key, other = sql.col(_KEY), sql.col(_OTHER)
        for two in held.where(key != other).select(key, other).take(1):
            raise InvalidValueError(
                f"known has one natural key with two keys, {checks.quote(tuple(two))}"
            )
        highest = held.select(key.cast("bigint").alias(_KEY)).orderBy(key.desc())
        self._kind.source.stay_above(lambda most: [row[0] for row in highest.take(most)])
        return held.drop(_OTHER)

    def _keys(self) -> Column:
        """Checked, and in the form that the new ones will have."""
        kind, prefix, text = self._read_as, self._kind.type.prefix or None, self._text

        def read(keys: pa.Array) -> pa.Array:
            chosen = kind_of(kind, prefix)
            stored = _known.held_keys(keys, chosen)
            return columns.to_text(stored, chosen) if text else stored

        return keys_column(read, [frames.column(self._name)], self._kind.type, text)


def _natural(parts: list[Part], names: list[str]) -> Column:
    return derived_column(parts, names, 128, False).alias(_NATURAL)
