"""Evaluate a frame once and for all, since a task that runs again would draw other keys."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from pyspark.errors import PySparkException
from pyspark.sql import DataFrame

from rowkey.errors import InvalidValueError
from rowkey.spark import _frames as frames

Pin: TypeAlias = Callable[[DataFrame], DataFrame]


def checkpointer(frame: DataFrame, reliable: bool) -> Pin:
    if not reliable and frames.setting(frame, "spark.speculation") == "true":
        raise InvalidValueError(
            "with spark.speculation, two executors may keep different keys for one row: set a "
            "checkpoint directory and pass reliable=True"
        )
    return partial(_checkpointed, reliable)


def _checkpointed(reliable: bool, frame: DataFrame) -> DataFrame:
    try:
        return frame.checkpoint() if reliable else frame.localCheckpoint()
    except (PySparkException, NotImplementedError) as error:
        if not (isinstance(error, NotImplementedError) or "NOT_SUPPORTED" in str(error)):
            raise
        raise InvalidValueError(
            "this Spark has no checkpoints: pass pin=, a function that writes a frame to a new "
            "table and returns that table"
        ) from error
