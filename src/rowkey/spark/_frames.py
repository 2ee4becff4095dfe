"""What we ask of a frame, in ways that classic Spark and Spark Connect both answer."""

from __future__ import annotations

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql

from rowkey._runtime import checks
from rowkey.columns import _frames as frames
from rowkey.columns import _parts
from rowkey.columns._parts import Fields, Part
from rowkey.spark import _functions


def column(name: str) -> Column:
    return sql.col("`" + name.replace("`", "``") + "`")


def check_frame(frame: object, what: str) -> None:
    # In Spark 3.5, Connect's frames have no class in common with the others.
    if not hasattr(type(frame), "sparkSession"):
        raise checks.wrong_type(what, "a Spark DataFrame", frame)


def check_new_name(frame: DataFrame, name: str) -> None:
    check_frame(frame, "the frame")
    # Spark ignores letter case in names.
    same = [name for other in frame.columns if other.lower() == str(name).lower()]
    frames.check_new_name(name, same)


def arrow_type(frame: DataFrame, name: str) -> pa.DataType:
    return _functions.arrow_type(frame.schema[name].dataType.simpleString(), f"the column {name!r}")


def checked_parts(frame: DataFrame, fields: Fields) -> tuple[list[str], list[Part]]:
    """Fails here, rather than in a task, for a field of a type that has no key."""
    names, parts = zip(*_parts.by_name(fields, frame.columns), strict=True)
    for name, part in zip(names, parts, strict=True):
        part.check(arrow_type(frame, name))
    return list(names), list(parts)


def setting(frame: DataFrame, key: str) -> str:
    """Empty where it is not set, or the platform hides it."""
    try:
        return str(frame.sparkSession.conf.get(key, "")).lower()
    except PySparkException:
        return ""
