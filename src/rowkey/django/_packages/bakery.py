"""model-bakery, which looks a field up by its exact class."""

from typing import Any

from rowkey.django._fields import ID_FIELDS
from rowkey.django._integers import AllocatedNumber, SnowflakeField
from rowkey.django._public import PublicIdField


def _new_id(field: Any) -> object:
    return field._source.new()


_new_id.required = [lambda field: ("field", field)]  # type: ignore[attr-defined]


def adapt(generators: Any) -> None:
    generators.default_mapping.update(dict.fromkeys(ID_FIELDS, _new_id))
    when_saved = [AllocatedNumber, SnowflakeField, PublicIdField]
    generators.default_mapping.update(dict.fromkeys(when_saved, lambda: None))
