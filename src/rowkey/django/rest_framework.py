"""Related objects by their public ids, in Django REST framework."""

from functools import cached_property
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from rest_framework import serializers

from rowkey._keys.public import PublicIds
from rowkey.django._packages._paths import field_at, key_of
from rowkey.django._packages.rest_framework import KeyText
from rowkey.django._public import public_id_fields

__all__ = ["PublicIdRelatedField"]


class _PublicIdText(KeyText):
    def __init__(self, ids: PublicIds) -> None:
        super().__init__(f"^{ids.pattern}$")
        self.to_representation = ids.encrypt  # type: ignore[method-assign, assignment]


class PublicIdRelatedField(serializers.PrimaryKeyRelatedField[Any]):
    """Writes and reads a related object as the `PublicIdField` of its key, with no query to write.

    Set it as a `ModelSerializer`'s `serializer_related_field` for all its relations. One to a model
    that has no such field shows the key.
    """

    @cached_property
    def _ids(self) -> PublicIds | None:
        model = getattr(self.get_queryset(), "model", None) or self._model_by_source()
        key = key_of(model._meta.pk)
        found = (each.ids for each in public_id_fields(model) if key_of(each.key_field) == key)
        return next(found, None)

    def _model_by_source(self) -> Any:
        field = self.parent if isinstance(self.parent, serializers.ManyRelatedField) else self
        owner = getattr(getattr(field.parent, "Meta", None), "model", None)
        path = [name for name in field.source_attrs if name != "all"]
        if model := getattr(field_at(owner, path), "related_model", None):
            return model
        raise TypeError(f"{field.field_name} is no relation of a model: give it a queryset")

    @cached_property
    def _text(self) -> _PublicIdText | None:
        return _PublicIdText(self._ids) if self._ids else None

    @property
    def pk_field(self) -> Any:
        """What writes the key, and describes it in a schema."""
        return self._text or self._for_plain_keys

    @pk_field.setter
    def pk_field(self, field: Any) -> None:
        self._for_plain_keys = field

    def to_internal_value(self, data: Any) -> Any:
        """The object that a public id names. An error never shows the key behind it."""
        if not self._ids:
            return super().to_internal_value(data)
        rows: Any = self.get_queryset()
        try:
            return rows.get(pk=self._ids.try_decrypt(data))
        except ObjectDoesNotExist:
            self.fail("does_not_exist", pk_value=data)
