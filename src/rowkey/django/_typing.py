"""Django's fields as django-stubs sees them, with a type that may be set and one that is got.

At run time they take no parameters, so here a subscript gives the class itself.
"""

from collections import defaultdict
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db import models

from rowkey._ids.typeid import TypeId
from rowkey._ids.ulid import Ulid
from rowkey._ids.unified import UnifiedId

if TYPE_CHECKING:
    from django.db.models import BigAutoField as BigAutoField
    from django.db.models import BigIntegerField as BigIntegerField
    from django.db.models import CharField as CharField
    from django.db.models import Field as TypedField
    from django.db.models import UUIDField as UUIDField
    from typing_extensions import TypeVar
else:

    def TypeVar(name, **options):
        return name

    def _subscriptable(cls):
        return defaultdict(lambda: cls)

    BigAutoField = _subscriptable(models.BigAutoField)
    BigIntegerField = _subscriptable(models.BigIntegerField)
    CharField = _subscriptable(models.CharField)
    TypedField = _subscriptable(models.Field)
    UUIDField = _subscriptable(models.UUIDField)

Set = TypeVar("Set", contravariant=True, default=Any)
Get = TypeVar("Get", covariant=True, default=Any)

SetId = TypeVar("SetId", contravariant=True, default=str | UUID)
SetNumber = TypeVar("SetNumber", contravariant=True, default=int | str | None)
SetUnified = TypeVar("SetUnified", contravariant=True, default=int | str)
GetNumber = TypeVar("GetNumber", covariant=True, default=int)
GetTypeId = TypeVar("GetTypeId", covariant=True, default=TypeId)
GetUlid = TypeVar("GetUlid", covariant=True, default=Ulid)
GetUnified = TypeVar("GetUnified", covariant=True, default=UnifiedId)
GetUuid = TypeVar("GetUuid", covariant=True, default=UUID)


class OwnField(TypedField[Set, Get]):
    if not TYPE_CHECKING:

        def __class_getitem__(cls, parameters):
            return cls
