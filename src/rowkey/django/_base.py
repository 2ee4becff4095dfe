"""What our fields have in common. The code that saves rows knows them by these types."""

from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from django.apps import apps
from django.core.exceptions import FieldDoesNotExist, ValidationError
from django.db import models

from rowkey._keys.types import INTEGER, Key, KeyType
from rowkey._orm.binding import Counted
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    Field: TypeAlias = models.Field[Any, Any]
    BigIntegerField: TypeAlias = models.BigIntegerField[Any, Any]
else:
    Field, BigIntegerField = models.Field, models.BigIntegerField

Deconstructed: TypeAlias = tuple[str, str, Any, dict[str, Any]]


def validated(key_type: KeyType[Key], value: object) -> Key | None:
    try:
        return None if value is None else key_type.parse(value)
    except InvalidValueError as error:
        raise ValidationError(str(error), code="invalid") from None


class KeyField(Field):
    """Options that a field implies are left out of its migrations."""

    _key_type: KeyType[Any]
    empty_strings_allowed = False

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._implied = self._implied_options(options)
        super().__init__(*arguments, **self._implied | options)

    def _implied_options(self, given: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def deconstruct(self) -> Deconstructed:
        name, path, arguments, options = super().deconstruct()
        for option, implied in self._implied.items():
            options[option] = getattr(self, option)
            if options[option] == implied:
                del options[option]
        return name, path.replace("rowkey.django._fields.", "rowkey.django."), arguments, options

    def to_python(self, value: object) -> object:
        return validated(self._key_type, value)


class CountedField(KeyField, BigIntegerField):
    """Gets its key when the row is saved, since only then is the database known."""

    _key_type = INTEGER
    _declared: Counted

    def _implied_options(self, given: dict[str, Any]) -> dict[str, Any]:
        return {"editable": False, "blank": True}

    def get_prep_value(self, value: object) -> object:
        return value if type(value) is int else super().get_prep_value(value)

    def get_db_prep_save(self, value: object, connection: Any) -> object:
        return value if type(value) is int else super().get_db_prep_save(value, connection)

    @cached_property
    def _counted(self) -> Counted:
        """A migration cannot record an allocator, so its models use the one of today's field."""
        counted = copy(self._declared)
        if self.model._meta.apps is not apps:
            with suppress(LookupError, FieldDoesNotExist):
                today = apps.get_model(self.model._meta.label)._meta.get_field(self.name)
                if isinstance(today, type(self)):
                    counted.given = today._declared.given
        return counted


def counted_fields(model: type[models.Model]) -> list[CountedField]:
    """Those in the model's own table."""
    return [field for field in model._meta.local_fields if isinstance(field, CountedField)]
