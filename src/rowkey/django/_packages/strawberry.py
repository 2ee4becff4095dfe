"""strawberry-django's `auto`, which looks a field up by its exact class."""

from typing import Any
from uuid import UUID

import strawberry
from django.db import models

from rowkey.django._fields import ID_FIELDS
from rowkey.django._integers import AllocatedField, AllocatedNumber, SnowflakeField
from rowkey.django._public import PublicIdField


def adapt(types: Any) -> None:
    ours: dict[type, object] = {
        field: UUID if issubclass(field, models.UUIDField) else str for field in ID_FIELDS
    }
    ours |= {AllocatedField: strawberry.ID, AllocatedNumber: int, SnowflakeField: strawberry.ID}
    ours[PublicIdField] = str
    types.field_type_map.update(ours | types.field_type_map)
    types.relay_field_type_map[AllocatedField] = types.relay_field_type_map[models.BigAutoField]
