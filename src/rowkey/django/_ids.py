"""What the fields of ids share: they stand on the stock field of their value, in its column."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django import forms
from django.core.exceptions import EmptyResultSet, ValidationError
from django.db import models
from django.db.models import lookups
from django.db.models.expressions import Col

from rowkey._databases import database_of
from rowkey._databases.types import Form
from rowkey._keys import spellings
from rowkey._keys.sources import Generated
from rowkey._orm.storage import Storage, form_of
from rowkey.django import _compat, _saving, _schema
from rowkey.django._base import (
    OPERATION,
    Deconstructed,
    IdField,
    InvalidIdError,
    mend_backend,
)
from rowkey.django._compat import Connection
from rowkey.django._counters import FieldColumn
from rowkey.django._typing import CharField, Get, Set, UUIDField
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    Exact = lookups.Exact[Any]
else:
    Exact = lookups.Exact


class _CheckedCol(Col):
    def as_sql(self, compiler: Any, connection: Connection) -> Any:
        self.target._storage(connection)  # type: ignore[attr-defined]
        return super().as_sql(compiler, connection)


class _Stored(IdField[Set, Get]):
    """As a primary key or a unique column, it has a new id as soon as the object is built."""

    _source: Generated[Any]

    def __init__(self, *arguments: Any, compact: bool = False, **options: Any) -> None:
        self._key_type, self.compact = self._source.type, compact
        _schema.watch_migrations()  # A migration builds its fields before it joins them to a model.
        super().__init__(*arguments, **options)

    def _implied_options(self, given: dict[str, Any]) -> dict[str, Any]:
        if not (given.get("primary_key") or given.get("unique")):
            return {}
        return {"default": self._source.new, "editable": False}

    def deconstruct(self) -> Deconstructed:
        """Its path and the arguments that a migration must record."""
        name, path, arguments, options = super().deconstruct()
        return name, path, arguments, options | ({"compact": True} if self.compact else {})

    def __reduce__(self) -> Any:
        """Its parsers cannot be pickled, and a query with it as an `output_field` may be."""
        if hasattr(self, "model"):
            return super().__reduce__()
        *_, arguments, options = self.deconstruct()
        return partial(type(self), **options), tuple(arguments)

    def contribute_to_class(self, cls: type[models.Model], *arguments: Any, **options: Any) -> None:
        """Add the field to its model, and take part in saving it."""
        super().contribute_to_class(cls, *arguments, **options)
        _saving.take_over_inserts(cls)
        _compat.note_running_statements()

    @cached_property
    def _parse(self) -> Callable[[Any], Any]:
        return spellings.parser(self._key_type)

    @cached_property
    def _storages(self) -> dict[str, Storage]:
        return {}

    @cached_property
    def _checked(self) -> dict[str, Storage]:
        return {}

    def _declared_storage(self, connection: Connection) -> Storage:
        if not (storage := self._storages.get(connection.alias)):
            mend_backend(connection)
            database = database_of(connection.vendor)
            is_stock = self._key_type.cls is UUID and not self.compact
            has_uuids = is_stock and connection.features.has_native_uuid_field
            form = form_of(self._key_type, database, self.compact, has_uuids)
            storage = self._storages[connection.alias] = Storage(self._key_type, database, form)
        return storage

    def _storage(self, connection: Connection, has_run: bool = False) -> Storage:
        """The first statement that uses the column checks its type. Printing one does not."""
        if storage := self._checked.get(connection.alias):
            return storage
        storage, running = self._declared_storage(connection), _compat.running(connection)
        if running or has_run:
            if hasattr(self, "model"):
                column = FieldColumn(connection, self).catalog
                if running and running.writes:
                    column.before_writing()
                storage.require_fit(column, OPERATION)
            self._checked[connection.alias] = storage
        return storage

    def get_col(self, alias: str, output_field: Any = None) -> Col:
        """The column as an expression."""
        if alias == self.model._meta.db_table and output_field in (None, self):
            return self.cached_col
        return _CheckedCol(alias, self, output_field)

    @cached_property
    def cached_col(self) -> Col:
        """The same, in its own table."""
        return _CheckedCol(self.model._meta.db_table, self)

    def db_type(self, connection: Connection) -> str | None:
        """The column's type in that database."""
        storage = self._declared_storage(connection)
        if storage.form is Form.INTEGER:
            return models.BigIntegerField().db_type(connection)
        if storage.form is Form.BYTES:
            return storage.database.bytes_type
        if storage.form is Form.TEXT and not self._key_type.is_text:
            return f"char({self._key_type.text_length})"
        own = storage.form is Form.UUID and storage.database.uuid_type(self._key_type.in_guid_order)
        return own or super().db_type(connection)

    def cast_db_type(self, connection: Connection) -> str | None:
        """The type that `Cast` gives in that database."""
        if not self.compact:
            return super().cast_db_type(connection)
        if self._key_type.width == 8:
            return models.BigIntegerField().cast_db_type(connection)
        return self.db_type(connection)

    def to_python(self, value: object) -> Any:
        """The id, from itself or its text. Anything else is a `ValidationError`."""
        try:
            return None if value is None else self._parse(value)
        except InvalidValueError as error:
            return self._as_stock_would(value, error)

    def _as_stock_would(self, value: object, error: InvalidValueError) -> object:
        raise NotImplementedError

    def pre_save(self, model_instance: models.Model, add: bool) -> Any:
        """The object gets the id in the spelling that its row will have."""
        value = getattr(model_instance, self.attname)
        if type(value) is not self._key_type.cls and isinstance(value, str | UUID) and value:
            setattr(model_instance, self.attname, value := self.to_python(value))
        return value

    def get_db_prep_value(
        self, value: object, connection: Connection, prepared: bool = False
    ) -> Any:
        """The id in its stored form, as the driver takes it."""
        if hasattr(value, "as_sql"):
            return value
        storage = self._checked.get(connection.alias) or self._storage(connection)
        try:
            return storage.seek(value) if prepared else storage.write(value)
        except InvalidValueError as error:
            if (other := self.to_python(value)) is value:
                raise InvalidIdError(str(error)) from None
            return self.get_db_prep_value(other, connection, prepared)

    def get_db_prep_save(self, value: object, connection: Connection) -> Any:
        """The same, for a row that is written."""
        if type(value) is self._key_type.cls and (storage := self._checked.get(connection.alias)):
            with suppress(InvalidValueError):
                return storage.write(value)
        return self.get_db_prep_value(value, connection)

    def get_db_converters(self, connection: Connection) -> list[Any]:
        """What turns a stored value back into the id."""
        storage = self._storage(connection, has_run=True)
        is_read_by_backend = self.get_internal_type() == "UUIDField"
        own = [] if is_read_by_backend else [storage.read]
        return own + super().get_db_converters(connection)

    def get_lookup(self, lookup_name: str) -> Any:
        """A compact column holds no text, so the admin's search finds only a whole id in it."""
        found = super().get_lookup(lookup_name)
        if not (self.compact and found and issubclass(found, _TEXT_LOOKUPS)):
            return found
        return WholeId if lookup_name in ("iexact", "icontains") else None


_TEXT_LOOKUPS = (lookups.IExact, lookups.PatternLookup, lookups.Regex)


class WholeId(Exact):
    def get_prep_lookup(self) -> object:
        return self.rhs

    def as_sql(self, compiler: Any, connection: Connection) -> Any:
        try:
            return super().as_sql(compiler, connection)
        except InvalidValueError:
            raise EmptyResultSet from None


class UuidIdField(_Stored[Set, Get], UUIDField[Set, Get]):
    def get_internal_type(self) -> str:
        """The stock field that the backends treat it as."""
        return "BinaryField" if self.compact else "UUIDField"  # Which they would read as text.

    def get_prep_value(self, value: object) -> object:
        """The id, from itself or its text."""
        return value if type(value) is UUID else self.to_python(value)

    def _as_stock_would(self, value: object, error: InvalidValueError) -> object:
        try:
            return models.UUIDField.to_python(self, value)
        except (ValidationError, TypeError):
            raise InvalidIdError(str(error)) from None


class IdFormField(forms.CharField):
    def __init__(self, *, parse: Callable[[object], object], **options: Any) -> None:
        options["empty_value"] = None
        super().__init__(**options)
        self._parse = parse

    def to_python(self, value: object) -> Any:
        return self._parse(super().to_python(value))


class TextIdField(_Stored[Set, Get], CharField[Set, Get]):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.max_length is not None and self.max_length < self._key_type.text_length:
            raise InvalidValueError(
                f"max_length is {self.max_length}, and these ids have {self._key_type.text_length} "
                "characters: leave it out"
            )
        self.validators.append(self._validated)

    def _implied_options(self, given: dict[str, Any]) -> dict[str, Any]:
        return super()._implied_options(given) | {"max_length": self._key_type.text_length}

    def _validated(self, value: object) -> Any:
        try:
            return None if value is None else self._parse(value)
        except InvalidValueError as error:
            raise InvalidIdError(str(error)) from None

    def _as_stock_would(self, value: object, error: InvalidValueError) -> object:
        """An id of another type is left for the lookup that will not find it."""
        if not isinstance(value, str):
            return self.to_python(str(value))
        if spellings.is_some_id(value):
            return value
        raise InvalidIdError(str(error)) from None

    def get_prep_value(self, value: object) -> object:
        """The id, from itself or its text. Other text is left to match no row."""
        try:
            return self.to_python(value)
        except InvalidIdError:
            if self.compact:
                raise
            return str(value)

    def formfield(self, *arguments: Any, **options: Any) -> forms.Field | None:
        """A text input that takes a whole id."""
        options.setdefault("form_class", partial(IdFormField, parse=self._validated))
        return super().formfield(*arguments, **options)
