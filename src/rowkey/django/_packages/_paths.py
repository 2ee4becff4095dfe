"""Which field's values an attribute holds."""

from collections.abc import Iterable
from typing import Any

from django.core.exceptions import FieldDoesNotExist

from rowkey.django._integers import SnowflakeField


def key_of(field: Any) -> Any:
    """Itself, or for a relation the key that it leads to."""
    while getattr(field, "related_model", None):
        is_forward = field.concrete and not field.many_to_many
        field = field.target_field if is_forward else field.related_model._meta.pk
    return field


def field_at(model: Any, path: Iterable[str]) -> Any:
    """`None` if the path does not lead through fields."""
    field = None
    for name in path:
        if not hasattr(model, "_meta"):
            return None
        try:
            field = model._meta.pk if name == "pk" else model._meta.get_field(name)
        except FieldDoesNotExist:
            named = {each.get_accessor_name(): each for each in model._meta.related_objects}
            field = named.get(name)
        model = getattr(field, "related_model", None)
    return field


def is_snowflake(field: Any) -> bool:
    return isinstance(key_of(field), SnowflakeField)
