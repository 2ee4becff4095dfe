"""Django REST framework, and with it drf-spectacular: a Snowflake is a string."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.validators import RegexValidator
from rest_framework import serializers

from rowkey._keys.types import INTEGER_PATTERN, parse_integer
from rowkey.django._integers import SnowflakeField
from rowkey.django._packages._paths import field_at, is_snowflake
from rowkey.errors import InvalidValueError


class IntegerText(serializers.CharField):
    def __init__(self, *, min_value: object = None, max_value: object = None, **options: Any):
        """The column's range is no part of a string's schema, and parsing checks it."""
        super().__init__(**options)
        self.validators = [*self.validators, RegexValidator(INTEGER_PATTERN)]

    def to_internal_value(self, data: object) -> Any:
        try:
            return parse_integer(data)
        except InvalidValueError as error:
            raise serializers.ValidationError(str(error), "invalid") from None


def _as_text(model: Any, name: str, field: Any) -> Any:
    related = getattr(field, "child_relation", field)
    path = [part for part in (field.source or name).split(".") if part != "all"]
    if type(field) is serializers.ReadOnlyField and is_snowflake(field_at(model, path)):
        source = {"source": field.source} if field.source else {}
        return IntegerText(read_only=True, **source)
    if isinstance(related, serializers.PrimaryKeyRelatedField | serializers.SlugRelatedField):
        target = getattr(related.queryset, "model", None)
        target = target or getattr(field_at(model, path), "related_model", None)
        if is_snowflake(field_at(target, getattr(related, "slug_field", "pk").split("__"))):
            _relate_by_text(related)
    return field


def _relate_by_text(related: Any) -> None:
    if isinstance(related, serializers.PrimaryKeyRelatedField):
        related.pk_field = related.pk_field or IntegerText()
    else:
        show = related.to_representation
        related.to_representation = lambda row: str(show(row))


def _with_text(get_fields: Callable[[Any], Any]) -> Any:
    @wraps(get_fields)
    def with_text(serializer: Any) -> Any:
        model = getattr(getattr(serializer, "Meta", None), "model", None)
        fields = get_fields(serializer)
        fields.update({name: _as_text(model, name, field) for name, field in fields.items()})
        return fields

    return with_text


def adapt(module: Any) -> None:
    module.ModelSerializer.serializer_field_mapping[SnowflakeField] = IntegerText
    for cls in (module.Serializer, module.ModelSerializer):
        cls.get_fields = _with_text(cls.get_fields)
