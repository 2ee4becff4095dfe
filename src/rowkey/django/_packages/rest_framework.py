"""Django REST framework, and with it drf-spectacular: a Snowflake is a string, and a public
id has its pattern.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from rest_framework import serializers

from rowkey._keys.types import INTEGER_PATTERN, parse_integer, parse_sent_integer
from rowkey.django._integers import SnowflakeField
from rowkey.django._packages._paths import field_at, is_snowflake
from rowkey.django._public import PublicIdField
from rowkey.errors import InvalidValueError


class KeyText(serializers.RegexField):
    def __init__(self, pattern: str, **options: Any) -> None:
        super().__init__(pattern, **options)
        self.pattern = pattern


class IntegerText(KeyText):
    def __init__(self, *, min_value: object = None, max_value: object = None, **options: Any):
        """The column's range is no part of a string's schema, and parsing checks it."""
        super().__init__(INTEGER_PATTERN, **options)

    def to_internal_value(self, data: object) -> Any:
        try:
            return parse_sent_integer(data) if "request" in self.context else parse_integer(data)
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
        if not vars(related).get("pk_field"):
            related.pk_field = text = IntegerText()
            text.bind("pk", cast(Any, related))  # Through which it learns of the request.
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


def _with_pattern(build: Callable[[Any, str, Any], Any]) -> Any:
    @wraps(build)
    def with_pattern(serializer: Any, field_name: str, model_field: Any) -> Any:
        field_class, options = build(serializer, field_name, model_field)
        if isinstance(model_field, PublicIdField):
            return KeyText, options | {"pattern": f"^{model_field.ids.pattern}$"}
        return field_class, options

    return with_pattern


def adapt(module: Any) -> None:
    build = module.ModelSerializer.build_standard_field
    module.ModelSerializer.build_standard_field = _with_pattern(build)
    module.ModelSerializer.serializer_field_mapping[SnowflakeField] = IntegerText
    for cls in (module.Serializer, module.ModelSerializer):
        cls.get_fields = _with_text(cls.get_fields)
