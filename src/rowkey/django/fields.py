"""Model fields."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from django import forms
from django.apps import apps
from django.core.exceptions import EmptyResultSet, FieldDoesNotExist, ValidationError
from django.db import models
from django.db.models import lookups

from rowkey import orm
from rowkey.django import mssql, rest, saving
from rowkey.django.counters import dialect_of
from rowkey.errors import InvalidValueError
from rowkey.ids.kinds import KINDS, Kind, typeid_kind
from rowkey.ids.typeid import TypeId

if TYPE_CHECKING:
    Field = models.Field[Any, Any]
    BigIntegerField = models.BigIntegerField[Any, Any]
    Exact = lookups.Exact[Any]
else:
    Field, BigIntegerField = models.Field, models.BigIntegerField
    Exact = lookups.Exact

_NO_ID = object()


def _validated(kind: Kind, value: Any) -> Any:
    try:
        return None if value is None else kind.parse(value)
    except InvalidValueError as error:
        raise ValidationError(str(error), code="invalid") from None


class IdFormField(forms.CharField):
    def __init__(self, *, kind: Kind, **options: Any) -> None:
        options["empty_value"] = None
        super().__init__(**options)
        self.kind = kind

    def to_python(self, value: Any) -> Any:
        return _validated(self.kind, super().to_python(value))


class KeyField(Field):
    """Options that a field implies are left out of its migrations."""

    kind: Kind
    empty_strings_allowed = False

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._implied = self.implied_options(options)
        super().__init__(*arguments, **self._implied | options)

    def implied_options(self, given: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def deconstruct(self) -> Any:
        name, path, arguments, options = super().deconstruct()
        for option, implied in self._implied.items():
            options[option] = getattr(self, option)
            if options[option] == implied:
                del options[option]
        return name, path.replace(f"{__name__}.", "rowkey.django."), arguments, options

    def contribute_to_class(self, cls: Any, name: str, *arguments: Any, **options: Any) -> None:
        super().contribute_to_class(cls, name, *arguments, **options)
        saving.take_over_inserts(cls)

    def to_python(self, value: Any) -> Any:
        return _validated(self.kind, value)

    def get_prep_value(self, value: Any) -> Any:
        return None if value is None else self.kind.parse(value)


class GeneratedField(KeyField):
    """As a primary key or a unique column, it has a new id as soon as the object is built."""

    def implied_options(self, given: dict[str, Any]) -> dict[str, Any]:
        if not (given.get("primary_key") or given.get("unique")):
            return {}
        return {"default": self.kind.new, "editable": False}

    def get_internal_type(self) -> str:
        # Not "UUIDField", whose values the backends would read as text.
        return "BigIntegerField" if self.kind.width == 8 else "BinaryField"

    def _as_bytes(self, connection: Any) -> bool:
        return self.kind.width == 16 and not orm.has_uuid_type(self.kind, dialect_of(connection))

    def db_type(self, connection: Any) -> str | None:
        if self.kind.width == 8:
            return super().db_type(connection)
        if self._as_bytes(connection):
            return {"sqlite": "blob", "oracle": "RAW(16)"}.get(connection.vendor, "binary(16)")
        return "uuid" if connection.vendor == "postgresql" else "uniqueidentifier"

    def cast_db_type(self, connection: Any) -> str | None:
        return (
            super().cast_db_type(connection) if self.kind.width == 8 else self.db_type(connection)
        )

    @cached_property
    def _writers(self) -> list[Callable[[Any], Any]]:
        return [orm.writer(self.kind, as_bytes) for as_bytes in (False, True)]

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> Any:
        if hasattr(value, "as_sql"):
            return value
        if connection.vendor == "microsoft":
            mssql.keep_bytes_whole()
        return self._writers[self._as_bytes(connection)](value)

    def get_db_converters(self, connection: Any) -> list[Any]:
        read = orm.reader(self.kind, self._as_bytes(connection))
        return [lambda value, expression, connection: read(value)]

    def formfield(self, *arguments: Any, **options: Any) -> Any:
        options.setdefault("form_class", partial(IdFormField, kind=self.kind))
        return super().formfield(*arguments, **options)


class WholeId(Exact):
    """Stands in for the text lookups of the admin's search, since the column holds no text."""

    def get_prep_lookup(self) -> Any:
        try:
            return super().get_prep_lookup()
        except InvalidValueError:
            return _NO_ID

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        if self.rhs is _NO_ID:
            raise EmptyResultSet
        return super().as_sql(compiler, connection)


for _lookup in ("iexact", "icontains"):
    GeneratedField.register_lookup(WholeId, _lookup)


class UnifiedIdField(GeneratedField):
    description = "UnifiedId"
    kind = KINDS["unified"]


class CombField(GeneratedField):
    description = "COMB UUID"
    kind = KINDS["comb"]


class SqlServerCombField(GeneratedField):
    description = "UUID in SQL Server's order"
    kind = KINDS["sqlserver-comb"]


class UUID7Field(GeneratedField):
    description = "UUID version 7"
    kind = KINDS["uuid7"]


class UlidField(GeneratedField):
    description = "ULID"
    kind = KINDS["ulid"]


class TypeIdField(GeneratedField):
    """Stores the UUID alone. `prefix` is text, or a `TypeId` subclass for values of that class."""

    description = "TypeID"
    non_db_attrs = (*models.Field.non_db_attrs, "prefix")

    def __init__(self, *arguments: Any, prefix: str | type[TypeId], **options: Any) -> None:
        self.kind = typeid_kind(prefix)
        self.prefix = self.kind.prefix
        super().__init__(*arguments, **options)

    def deconstruct(self) -> Any:
        name, path, arguments, options = super().deconstruct()
        return name, path, arguments, options | {"prefix": self.prefix}


class CountedField(KeyField, BigIntegerField):
    """Gets its key when the row is saved, since only then is the database known."""

    kind = KINDS["snowflake"]
    declared: orm.Counted

    def implied_options(self, given: dict[str, Any]) -> dict[str, Any]:
        return {"editable": False, "blank": True}

    def get_prep_value(self, value: Any) -> Any:
        return value if type(value) is int else BigIntegerField.get_prep_value(self, value)

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        return value if type(value) is int else super().get_db_prep_save(value, connection)

    def contribute_to_class(self, cls: Any, name: str, *arguments: Any, **options: Any) -> None:
        super().contribute_to_class(cls, name, *arguments, **options)
        saving.take_over_bulk_inserts()

    @cached_property
    def counted(self) -> orm.Counted:
        """A migration cannot record an allocator, so its models use the one of today's field."""
        if self.model._meta.apps is not apps:
            with suppress(LookupError, FieldDoesNotExist):
                today = apps.get_model(self.model._meta.label)._meta.get_field(self.name)
                if isinstance(today, type(self)):
                    return self.declared._replace(source=today.declared.source)
        return self.declared


class AllocatedField(CountedField):
    """1, 2, 3, ... from a counter in the model's own database, or from `allocator`."""

    description = "Allocated integer key"

    def __init__(
        self, *arguments: Any, allocator: orm.Source | None = None, bits: int = 64, **options: Any
    ) -> None:
        self.declared = orm.Counted.checked(False, allocator, bits)
        super().__init__(*arguments, **options)

    def get_internal_type(self) -> str:
        return "IntegerField" if self.declared.bits == 32 else "BigIntegerField"

    def deconstruct(self) -> Any:
        name, path, arguments, options = super().deconstruct()
        return name, path, arguments, options | ({"bits": 32} if self.declared.bits == 32 else {})


class SnowflakeField(CountedField):
    """Unique in the model's own database, or among all the users of `allocator`."""

    description = "Snowflake"

    def __init__(
        self, *arguments: Any, allocator: orm.Source | None = None, **options: Any
    ) -> None:
        self.declared = orm.Counted.checked(True, allocator)
        super().__init__(*arguments, **options)

    def contribute_to_class(self, cls: Any, name: str, *arguments: Any, **options: Any) -> None:
        super().contribute_to_class(cls, name, *arguments, **options)
        rest.write_as_strings(SnowflakeField)
