"""Make Django REST framework write Snowflakes as strings: JavaScript would round the numbers.

The other ids are text, or are written as text, without any help.
"""

from functools import cache
from importlib.util import find_spec
from typing import Any


@cache
def write_as_strings(model_field: type) -> None:
    if not find_spec("rest_framework"):
        return
    from rest_framework.serializers import IntegerField, ModelSerializer, PrimaryKeyRelatedField

    class IntegerText(IntegerField):
        def to_representation(self, value: int) -> Any:
            return str(value)

    build_relational_field = ModelSerializer.build_relational_field

    def build(self: Any, name: str, relation: Any) -> Any:
        field_class, options = build_relational_field(self, name, relation)
        key = relation.related_model._meta.pk
        while key.is_relation:  # A child model's key is its parent's.
            key = key.target_field
        if issubclass(field_class, PrimaryKeyRelatedField) and isinstance(key, model_field):
            options["pk_field"] = IntegerText()
        return field_class, options

    ModelSerializer.serializer_field_mapping[model_field] = IntegerText
    ModelSerializer.build_relational_field = build  # type: ignore[method-assign, assignment]
