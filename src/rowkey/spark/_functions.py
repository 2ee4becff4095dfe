"""Run a function of Arrow arrays on the executors, as a column.

Before 4.1 Spark has only pandas functions, and pandas rounds a BIGINT beside a null and cannot hold
every time. So there each value travels as its text, with its type's name.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column
from pyspark.sql import functions as sql

from rowkey._keys.types import KeyType
from rowkey.columns import _arrays as arrays
from rowkey.columns import _parts

_IN_UTC = {"timeZone": "UTC", "timestampFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX"}
_ARROW_TYPES = {
    **dict.fromkeys(("string", "char", "varchar", "void"), pa.large_string()),
    **dict.fromkeys(("tinyint", "smallint", "int", "bigint"), pa.int64()),
    "binary": pa.large_binary(),
    "boolean": pa.bool_(),
    "float": pa.float32(),
    "double": pa.float64(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us", "UTC"),
    "timestamp_ntz": pa.timestamp("us"),
}


def keys_column(
    compute: Callable[..., pa.Array],
    inputs: Sequence[Column],
    key_type: KeyType[Any],
    text: bool,
    is_repeatable: bool = True,
) -> Column:
    """`compute` takes an array for each input, and gives keys of that type."""
    result = "string" if text else "bigint" if key_type.width == 8 else "binary"
    stored = pa.type_for_alias("int64" if result == "bigint" else result)

    # Neither has annotations, by which Spark would choose the kind of function.
    def on_arrow(*columns):  # type: ignore[no-untyped-def]
        return arrays.on_some_batch(compute, *columns).cast(stored)

    def on_pandas(*series):  # type: ignore[no-untyped-def]
        return on_arrow(*map(_restored, series[::2], series[1::2])).to_pandas()  # type: ignore[no-untyped-call]

    function: Any
    if hasattr(sql, "arrow_udf"):
        function = sql.arrow_udf(on_arrow, result)
    else:
        function = sql.pandas_udf(on_pandas, result)  # type: ignore[attr-defined]
        inputs = [each for given in inputs for each in (sql.typeof(given), _written(given))]
    column: Column = (function if is_repeatable else function.asNondeterministic())(*inputs)
    return column


def _written(given: Column) -> Column:
    """A cast would write a time in the session's zone, where an hour comes twice each year."""
    time = sql.to_json(sql.array(given), _IN_UTC)
    is_time = (sql.typeof(given) == "timestamp") & given.isNotNull()
    return sql.when(is_time, time).otherwise(given.cast("string")).cast("binary")


def _restored(type_names: Any, written: Any) -> pa.Array:
    raw = pa.array(written, pa.large_binary(), from_pandas=True)
    wanted = arrow_type(type_names.iloc[0] if len(raw) else "void", "a field")
    if wanted == raw.type:
        return raw
    texts = raw.view(pa.large_string())
    return (pc.ascii_trim(texts, '["]') if pa.types.is_timestamp(wanted) else texts).cast(wanted)


def arrow_type(spark_type: str, label: str) -> pa.DataType:
    name, *sizes = re.findall(r"\w+", spark_type)
    if name == "decimal":
        return pa.decimal128(*map(int, sizes))
    if name not in _ARROW_TYPES:
        raise _parts.underivable(label, spark_type)
    return _ARROW_TYPES[name]
