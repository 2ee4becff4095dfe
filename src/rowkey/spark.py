"""Key columns for Spark DataFrames. rowkey and pyarrow must be installed on the executors."""

from collections.abc import Callable
from collections.abc import Sequence as Fields
from itertools import accumulate
from typing import Any

from rowkey import columns
from rowkey._allocation.sequence import Sequence
from rowkey._ids.snowflake.generator import Snowflake
from rowkey._keys.kinds import KindLike, kind_of
from rowkey._runtime import checks
from rowkey._runtime.extras import needs_extra
from rowkey._stores.sql import SqlStore
from rowkey.columns import _frames as frames
from rowkey.columns._hashing import derive_fields
from rowkey.errors import InvalidValueError

with needs_extra("spark"):
    import pyarrow as pa
    from pyspark.sql import Column, DataFrame
    from pyspark.sql import functions as sql

__all__ = ["with_derived", "with_keys"]

# Spark's increasing id is the partition's number above the row's number within it.
_ROW_BITS = 33


def with_derived(
    frame: DataFrame,
    fields: str | Fields[str],
    *,
    name: str = "id",
    bits: int = 64,
    text: bool = False,
) -> DataFrame:
    """With the id that each row's `fields` derive, computed on the executors."""
    _check_name(frame, name)
    fields = frames.checked_fields(fields, frame.columns)

    def derive(*arrays: pa.Array) -> pa.Array:
        return _for_spark(derive_fields(fields, arrays, bits, text))

    # Fail here, rather than in a task, for a field of a type that cannot be hashed.
    derive(*frame.select(*map(_column, fields)).limit(0).toArrow().columns)
    udf = _udf(derive, bits // 8, text)
    return frame.select(udf(*map(_column, fields)).alias(name), "*")


def with_keys(
    frame: DataFrame,
    kind: KindLike,
    *,
    name: str = "id",
    text: bool = False,
    prefix: str | None = None,
    reliable: bool = False,
) -> DataFrame:
    """With a new key for each row. A sequence gives dense keys from one reservation.

    The frame is evaluated now and checkpointed, so a row keeps its key. If an executor is lost with
    part of it, using the result raises. `reliable=True` writes to Spark's checkpoint directory
    instead, and survives that.
    """
    _check_name(frame, name)
    chosen = kind_of(kind, prefix)
    if frame.isStreaming:
        raise InvalidValueError(
            "a stream may replay its rows, which would then get other keys: use with_derived"
        )
    if not reliable and str(frame.sparkSession.conf.get("spark.speculation", "")).lower() == "true":
        raise InvalidValueError(
            "with spark.speculation, two executors may keep different keys for one row: set a "
            "checkpoint directory and pass reliable=True"
        )

    def pinned(key: Column) -> DataFrame:
        keyed = frame.select(key.alias(name), "*")
        return keyed.checkpoint() if reliable else keyed.localCheckpoint()

    if isinstance(kind, Sequence):
        return _dense(pinned(sql.monotonically_increasing_id()), name, kind, text)
    if isinstance(kind, Snowflake):
        _check_shared(kind, frame)
    chosen.source.batches(0)  # It raises for a kind that cannot generate.

    def generate(rows: pa.Array) -> pa.Array:
        return _for_spark(columns.generate(kind, len(rows), text=text, prefix=prefix))

    return pinned(_udf(generate, chosen.type.width, text).asNondeterministic()(sql.lit(True)))


def _dense(numbered: DataFrame, name: str, sequence: Sequence, text: bool) -> DataFrame:
    position = _column(name)
    partition = sql.shiftright(position, _ROW_BITS).cast("int")
    counts = dict(map(tuple, numbered.groupBy(partition).count().collect()))
    sizes = [counts.get(number, 0) for number in range(max(counts, default=0) + 1)]
    firsts = accumulate(sizes[:-1], initial=sequence.reserve(sum(sizes)).start)
    # One literal, however many partitions there are.
    table = sql.split(sql.lit(",".join(map(str, firsts))), ",").cast("array<bigint>")
    key = table[partition] + position.bitwiseAND((1 << _ROW_BITS) - 1)
    return numbered.withColumn(name, key.cast("string") if text else key)


def _check_name(frame: DataFrame, name: str) -> None:
    if not isinstance(frame, DataFrame):
        raise checks.wrong_type("the frame", "a Spark DataFrame", frame)
    # Spark ignores letter case in names.
    same = [name for other in frame.columns if other.lower() == str(name).lower()]
    frames.check_new_name(name, same)


def _check_shared(flakes: Snowflake, frame: DataFrame) -> None:
    flakes.__reduce__()  # It raises for a fixed worker number.
    store = flakes._keys and flakes._keys.store
    is_local = str(frame.sparkSession.conf.get("spark.master", "")).startswith("local")
    if isinstance(store, SqlStore) and store._database.embedded and not is_local:
        raise InvalidValueError(
            "each host would lease Snowflake worker numbers from a SQLite file of its own, and "
            "repeat the others' ids: use a database server"
        )


def _column(name: str) -> Column:
    return sql.col("`" + name.replace("`", "``") + "`")


def _udf(compute: Callable[..., pa.Array], width: int, text: bool) -> Any:
    compute.__annotations__ = {}  # Spark would choose the kind of UDF by them.
    result = "string" if text else "bigint" if width == 8 else "binary"
    return sql.arrow_udf(compute, result)  # type: ignore[attr-defined]


def _for_spark(keys: pa.Array) -> pa.Array:
    return keys.cast(
        {pa.large_string(): pa.string(), pa.binary(16): pa.binary()}.get(keys.type, keys.type)
    )
