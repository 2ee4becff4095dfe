"""The fields of ids that are made when the object is built."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from django import forms
from django.core.exceptions import EmptyResultSet
from django.db import models
from django.db.models import lookups

from rowkey._databases import database_of
from rowkey._ids.typeid import TypeId
from rowkey._keys import kinds
from rowkey._keys.sources import Generated
from rowkey._keys.types import KeyType
from rowkey._orm import storage
from rowkey.django import _saving
from rowkey.django._base import Deconstructed, KeyField, mend_backend, validated
from rowkey.django._compat import Connection
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    Exact = lookups.Exact[Any]
else:
    Exact = lookups.Exact

_NO_ID = object()


class IdFormField(forms.CharField):
    def __init__(self, *, key_type: KeyType[Any], **options: Any) -> None:
        options["empty_value"] = None
        super().__init__(**options)
        self._key_type = key_type

    def to_python(self, value: object) -> Any:
        return validated(self._key_type, super().to_python(value))


class IdField(KeyField):
    """As a primary key or a unique column, it has a new id as soon as the object is built."""

    _source: Generated[Any]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._key_type = self._source.type
        super().__init__(*arguments, **options)

    def _implied_options(self, given: dict[str, Any]) -> dict[str, Any]:
        if not (given.get("primary_key") or given.get("unique")):
            return {}
        return {"default": self._source.new, "editable": False}

    def contribute_to_class(self, cls: type[models.Model], *arguments: Any, **options: Any) -> None:
        """Add the field to its model, and take part in saving it."""
        super().contribute_to_class(cls, *arguments, **options)
        _saving.take_over_inserts(cls)

    def get_internal_type(self) -> str:
        """The stock field that the backends treat it as."""
        # Not "UUIDField", whose values the backends would read as text.
        return "BigIntegerField" if self._key_type.width == 8 else "BinaryField"

    def db_type(self, connection: Connection) -> str | None:
        """The column's type in that database."""
        if self._key_type.width == 8:
            return super().db_type(connection)
        database = database_of(connection.vendor)
        return database.uuid_type(self._key_type.in_guid_order) or database.bytes_type

    def cast_db_type(self, connection: Connection) -> str | None:
        """The type that `Cast` gives in that database."""
        is_integer = self._key_type.width == 8
        return super().cast_db_type(connection) if is_integer else self.db_type(connection)

    def get_prep_value(self, value: object) -> object:
        """The id, from itself or its text."""
        return None if value is None else self._key_type.parse(value)

    @cached_property
    def _writers(self) -> dict[str, Callable[[object], object]]:
        return {}

    def get_db_prep_value(
        self, value: object, connection: Connection, prepared: bool = False
    ) -> object:
        """The id in its stored form, as the driver takes it."""
        if hasattr(value, "as_sql"):
            return value
        if (write := self._writers.get(vendor := connection.vendor)) is None:
            mend_backend(connection)
            as_bytes = storage.is_bytes(self._key_type, database_of(vendor))
            write = self._writers[vendor] = storage.writer(self._key_type, as_bytes)
        return write(value)

    def get_db_converters(self, connection: Connection) -> list[Any]:
        """What turns a stored value back into the id."""
        as_bytes = storage.is_bytes(self._key_type, database_of(connection.vendor))
        read = storage.reader(self._key_type, as_bytes)
        return [lambda value, expression, connection: read(value)]

    def formfield(self, *arguments: Any, **options: Any) -> forms.Field | None:
        """A text input that takes a whole id."""
        options.setdefault("form_class", partial(IdFormField, key_type=self._key_type))
        return super().formfield(*arguments, **options)


class WholeId(Exact):
    """Stands in for the text lookups of the admin's search, since the column holds no text."""

    def get_prep_lookup(self) -> object:
        try:
            return super().get_prep_lookup()
        except InvalidValueError:
            return _NO_ID

    def as_sql(self, compiler: Any, connection: Connection) -> Any:
        if self.rhs is _NO_ID:
            raise EmptyResultSet
        return super().as_sql(compiler, connection)


for _lookup in ("iexact", "icontains"):
    IdField.register_lookup(WholeId, _lookup)


class UnifiedIdField(IdField):
    """A random `UnifiedId`, stored as a BIGINT."""

    description = "UnifiedId"
    _source = kinds.UNIFIED


class CombField(IdField):
    """A `uuid.UUID` from `comb`."""

    description = "COMB UUID"
    _source = kinds.COMB


class SqlServerCombField(IdField):
    """A `uuid.UUID` from `sqlserver_comb`, which rises in a `uniqueidentifier` column."""

    description = "UUID in SQL Server's order"
    _source = kinds.SQLSERVER_COMB


class UUID7Field(IdField):
    """A `uuid.UUID` from `uuid7`."""

    description = "UUID version 7"
    _source = kinds.UUID7


class UlidField(IdField):
    """A `Ulid`, stored as its 128 bits."""

    description = "ULID"
    _source = kinds.ULID


class TypeIdField(IdField):
    """A `TypeId`, stored as its UUID alone.

    `prefix` is text, or a `TypeId` subclass for values of that class.
    """

    description = "TypeID"
    non_db_attrs = (*models.Field.non_db_attrs, "prefix")

    def __init__(self, *arguments: Any, prefix: str | type[TypeId], **options: Any) -> None:
        self._source = kinds.typeid_source(prefix)
        self.prefix = self._source.type.prefix
        super().__init__(*arguments, **options)

    def deconstruct(self) -> Deconstructed:
        """Its path and the arguments that a migration must record."""
        name, path, arguments, options = super().deconstruct()
        return name, path, arguments, options | {"prefix": self.prefix}
