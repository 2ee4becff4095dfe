"""django-filter: a Snowflake is filtered by its text, so that a schema calls it a string."""

from typing import Any

from django import forms
from django_filters import filters

from rowkey.django._integers import SnowflakeField


class _DigitsField(forms.CharField):
    def to_python(self, value: object) -> Any:
        return SnowflakeField().to_python(super().to_python(value) or None)


class SnowflakeFilter(filters.CharFilter):  # type: ignore[misc]
    field_class = _DigitsField


def adapt(filterset: Any) -> None:
    classes = [filterset.BaseFilterSet]
    for cls in classes:  # The one for REST framework has a copy of the defaults.
        cls.FILTER_DEFAULTS.setdefault(SnowflakeField, {"filter_class": SnowflakeFilter})
        classes += cls.__subclasses__()
