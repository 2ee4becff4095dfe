"""A Snowflake in a table of SQLModel is text in JSON, as `IntText` is."""

from typing import Any, get_args
from weakref import WeakKeyDictionary

from sqlalchemy import Column, event
from sqlalchemy.orm import Mapper

from rowkey.sqlalchemy._types import SnowflakeType

_owners: "WeakKeyDictionary[Column[Any], list[tuple[Any, str]]]" = WeakKeyDictionary()
"""The models of foreign keys, whose parents may be declared later."""


@event.listens_for(Mapper, "after_mapper_constructed")
def _find_snowflakes(mapper: Mapper[Any], model: type) -> None:
    for attribute, column in mapper.columns.items():
        if isinstance(column, Column) and attribute in getattr(model, "model_fields", ()):
            if isinstance(column.type, SnowflakeType):
                _write_as_text(model, attribute)
            elif column.foreign_keys:
                _owners.setdefault(column, []).append((model, attribute))


def when_typed(column: Column[Any]) -> None:
    for model, attribute in _owners.pop(column, ()):
        if isinstance(column.type, SnowflakeType):
            _write_as_text(model, attribute)


def _write_as_text(model: Any, attribute: str) -> None:
    from rowkey.pydantic import IntText

    field = model.model_fields[attribute]
    if field.annotation in (int, int | None) and get_args(IntText)[1] not in field.metadata:
        field.annotation = IntText if field.annotation is int else IntText | None
        model.model_rebuild(force=True, raise_errors=False)
