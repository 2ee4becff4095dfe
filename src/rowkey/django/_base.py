"""What our fields have in common. The code that saves rows knows them by these types."""

import re
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from django.apps import apps
from django.core.exceptions import FieldDoesNotExist, ValidationError
from django.db import models

from rowkey._keys.types import KeyType
from rowkey._orm.counted import Counted
from rowkey._orm.storage import Storage
from rowkey.django import _compat
from rowkey.django._typing import Get, OwnField, Set
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    from django.db.backends.base.schema import BaseDatabaseSchemaEditor

    Field: TypeAlias = models.Field[Any, Any]
else:
    Field = models.Field

OPERATION = "rowkey.django.ConvertKey in place of AlterField"

Model: TypeAlias = type[models.Model]
Deconstructed: TypeAlias = tuple[str, str, Any, dict[str, Any]]


def public_path(path: str) -> str:
    """Migrations record it, and outlive the inner layout."""
    return re.sub(r"^rowkey\.django\._\w+", "rowkey.django", path)


def is_only_printing(editor: "BaseDatabaseSchemaEditor", what: str) -> bool:
    """As under `sqlmigrate`, whose output then says what it leaves out."""
    if editor.collect_sql:
        editor.collected_sql.append(f"-- rowkey {what} only in `migrate`.")
    return editor.collect_sql


class InvalidIdError(ValidationError, InvalidValueError):
    """Forms and the admin catch the one, and lookups in other packages the other."""

    def __init__(self, message: str, code: str = "invalid", params: None = None) -> None:
        super().__init__(message, code)  # Pickling passes all three.

    def __str__(self) -> str:
        return str(self.message)


class KeyField(OwnField[Set, Get]):
    """Options that a field implies are left out of its migrations."""

    _key_type: KeyType[Any]
    empty_strings_allowed = False

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._implied = self._implied_options(options)
        super().__init__(*arguments, **self._implied | options)

    def _implied_options(self, given: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def deconstruct(self) -> Deconstructed:
        """Its path and the arguments that a migration must record."""
        name, path, arguments, options = super().deconstruct()
        for option, implied in self._implied.items():
            options[option] = getattr(self, option)
            if options[option] == implied:
                del options[option]
        return name, public_path(path), arguments, options


class IdField(KeyField[Set, Get]):
    """Holds an id that is made when the object is built."""

    compact: bool

    def _declared_storage(self, connection: _compat.Connection) -> Storage:
        """How its column in that database holds the ids."""
        raise NotImplementedError


class CountedField(OwnField[Set, Get]):
    """Gets its key when the row is saved, since only then is the database known."""

    _declared: Counted

    def _has_generator(self, connection: _compat.Connection) -> bool:
        """Whether a new column of this field gets one in that database."""
        return False

    def get_prep_value(self, value: object) -> object:
        """The value as an integer for a query."""
        return value if type(value) is int else super().get_prep_value(value)

    def get_db_prep_save(self, value: object, connection: Any) -> object:
        """The value as the driver takes it."""
        return value if type(value) is int else super().get_db_prep_save(value, connection)

    @cached_property
    def _counted(self) -> Counted:
        """A migration cannot record an allocator, so its models use the one of today's field."""
        counted = copy(self._declared)
        if self.model._meta.apps is not apps:
            with suppress(LookupError, FieldDoesNotExist):
                today = apps.get_model(self.model._meta.label)._meta.get_field(self.name)
                if isinstance(today, CountedField) and type(today._declared) is type(counted):
                    counted.given = today._declared.given
        return counted


def mend_backend(connection: _compat.Connection) -> None:
    """These faults are one backend's, and not its database's."""
    if connection.vendor == "microsoft":
        _compat.mend_mssql_django(_is_counted)


def _is_counted(field: object) -> bool:
    return isinstance(field, CountedField)


def counted_fields(model: type[models.Model]) -> list[CountedField]:
    """Those in the model's own table."""
    return [field for field in model._meta.local_fields if isinstance(field, CountedField)]
