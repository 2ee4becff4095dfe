"""New keys, which stay with their rows."""

from __future__ import annotations

from functools import partial
from itertools import accumulate

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from rowkey import columns
from rowkey._allocation.sequence import Sequence
from rowkey._ids.snowflake.generator import Snowflake
from rowkey._keys.kinds import KindLike, kind_of
from rowkey._stores.sql import SqlStore
from rowkey.columns import _output as output
from rowkey.columns._frames import check_known
from rowkey.columns._parts import Fields
from rowkey.errors import InvalidValueError
from rowkey.spark import _frames as frames
from rowkey.spark._functions import keys_column
from rowkey.spark._known import Known
from rowkey.spark._pinning import Pin, checkpointer

# Spark's increasing id is the partition's number above the row's number within it.
_ROW_BITS = 33


def with_keys(
    frame: DataFrame,
    kind: KindLike,
    *,
    name: str = "id",
    text: bool | None = None,
    prefix: str | None = None,
    known: DataFrame | None = None,
    on: Fields | None = None,
    reliable: bool = False,
    pin: Pin | None = None,
) -> DataFrame:
    """With a new key for each row, as `rowkey.columns.with_keys` gives. No row is collected.

    The frame is evaluated now and checkpointed, so a row keeps its key. If an executor is lost with
    part of it, using the result raises. `reliable=True` writes to Spark's checkpoint directory
    instead, and survives that. Where there are no checkpoints, pass `pin`: a function that writes a
    frame to a new table, and returns that table.
    """
    frames.check_new_name(frame, name)
    chosen = kind_of(kind, prefix)
    check_known(known, on)
    if frame.isStreaming:
        raise InvalidValueError(
            "a stream may replay its rows, which would then get other keys: use with_derived"
        )
    if isinstance(kind, Snowflake):
        _check_shared(kind, frame)
    chosen.source.batches(0)  # It raises for a kind that cannot generate.
    pin = pin or checkpointer(frame, reliable)
    add = partial(_with_new_keys, kind, prefix, pin)
    if known is None or on is None:
        return add(frame, name, output.wants_text(chosen.type, text))
    return Known(known, name, kind, prefix, text).assign(frame, on, pin, add)


def _with_new_keys(
    kind: KindLike, prefix: str | None, pin: Pin, frame: DataFrame, name: str, text: bool
) -> DataFrame:
    if isinstance(kind, Sequence):
        numbered = pin(frame.select(sql.monotonically_increasing_id().alias(name), "*"))
        return _dense(numbered, name, kind, text)

    def generate(rows: pa.Array) -> pa.Array:
        return columns.generate(kind, len(rows), text=text, prefix=prefix)

    key = keys_column(generate, [sql.lit(True)], kind_of(kind, prefix).type, text, False)
    return pin(frame.select(key.alias(name), "*"))


def _dense(numbered: DataFrame, name: str, sequence: Sequence, text: bool) -> DataFrame:
    position = frames.column(name)
    partition = sql.shiftright(position, _ROW_BITS).cast("int")
    counts = dict(map(tuple, numbered.groupBy(partition).count().collect()))
    sizes = [counts.get(number, 0) for number in range(max(counts, default=0) + 1)]
    firsts = accumulate(sizes[:-1], initial=sequence.reserve(sum(sizes)).start)
    # One literal, however many partitions there are.
    table = sql.split(sql.lit(",".join(map(str, firsts))), ",").cast("array<bigint>")
    key = table[partition] + position.bitwiseAND((1 << _ROW_BITS) - 1)
    return numbered.withColumn(name, key.cast("string") if text else key)


def _check_shared(flakes: Snowflake, frame: DataFrame) -> None:
    flakes.__reduce__()  # It raises for a fixed worker number.
    store = flakes._keys and flakes._keys.store
    is_local = frames.setting(frame, "spark.master").startswith("local")
    if isinstance(store, SqlStore) and store._database.embedded and not is_local:
        raise InvalidValueError(
            "each host would lease Snowflake worker numbers from a SQLite file of its own, and "
            "repeat the others' ids: use a database server"
        )
