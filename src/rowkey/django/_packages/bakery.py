"""model-bakery, which looks a field up by its exact class."""

from typing import Any

from rowkey.django._fields import ID_FIELDS
from rowkey.django._integers import AllocatedNumber, SnowflakeField


def _new_id(field: Any) -> object:
    return field._source.new()


_new_id.required = [lambda field: ("field", field)]  # type: ignore[attr-defined]


def adapt(generators: Any) -> None:
    generators.default_mapping.update(dict.fromkeys(ID_FIELDS, _new_id))
    # These get their keys when the row is saved.
    generators.default_mapping.update(
        dict.fromkeys([AllocatedNumber, SnowflakeField], lambda: None)
    )
