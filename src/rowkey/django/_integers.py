"""The fields of integer keys, which are drawn when the row is saved."""

from typing import Any, Self, cast

from django.db import models

from rowkey._databases import database_of
from rowkey._keys.types import INTEGER, parse_integer
from rowkey._orm.counted import Allocated, Counters, Leased
from rowkey.django import _saving, _schema
from rowkey.django._base import CountedField, Deconstructed, InvalidIdError, KeyField, public_path
from rowkey.django._compat import Connection
from rowkey.django._typing import BigAutoField, BigIntegerField, Get, GetNumber, Set, SetNumber
from rowkey.errors import InvalidValueError


class _Saved(CountedField[Set, Get]):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        _schema.watch_migrations()
        super().__init__(*arguments, **options)

    def contribute_to_class(self, cls: type[models.Model], *arguments: Any, **options: Any) -> None:
        """Add the field to its model, and take part in saving it."""
        super().contribute_to_class(cls, *arguments, **options)
        _saving.take_over_inserts(cls)
        _saving.take_over_bulk_inserts()


class _Integer(_Saved[Set, Get], KeyField[Set, Get], BigIntegerField[Set, Get]):
    _key_type = INTEGER

    def _implied_options(self, given: dict[str, Any]) -> dict[str, Any]:
        return {"editable": False, "blank": True}

    def to_python(self, value: object) -> int | None:
        """The key, from itself or its text. Anything else is a `ValidationError`."""
        try:
            return None if value is None else parse_integer(value)
        except InvalidValueError as error:
            raise InvalidIdError(str(error)) from None


class SnowflakeField(_Integer[SetNumber, GetNumber]):
    """A Snowflake, unique in the model's own database or among all the users of `allocator`."""

    description = "Snowflake"

    def __init__(self, *arguments: Any, allocator: Counters | None = None, **options: Any) -> None:
        self._declared = Leased(allocator)
        super().__init__(*arguments, **options)


class _Allocated(_Saved[Set, Get]):
    description = "Allocated integer key"
    _declared: Allocated

    def __init__(
        self,
        *arguments: Any,
        allocator: Counters | None = None,
        bits: int = 64,
        identity: bool = True,
        **options: Any,
    ) -> None:
        self._declared = Allocated(allocator, bits)
        self._wants_identity = identity and allocator is None
        super().__init__(*arguments, **options)

    def get_internal_type(self) -> str:
        return "IntegerField" if self._declared.bits == 32 else "BigIntegerField"

    def deconstruct(self) -> Deconstructed:
        name, path, arguments, options = super().deconstruct()
        narrow = {"bits": 32} if self._declared.bits == 32 else {}
        return name, public_path(path), arguments, {**options, **narrow}


class AllocatedNumber(_Allocated, _Integer):
    """An `AllocatedField` beside the primary key, which Django does not allow of an auto field."""

    def deconstruct(self) -> Deconstructed:
        name, _, arguments, options = super().deconstruct()
        return name, "rowkey.django.AllocatedField", arguments, options


class AllocatedField(_Allocated[SetNumber, GetNumber], BigAutoField[SetNumber, GetNumber]):
    """1, 2, 3, ..., known before the INSERT. It stands in for `BigAutoField`.

    On PostgreSQL the keys come from the column's own identity. Elsewhere they come from a counter
    in the model's database, and with `allocator` from that. `bits=32` stands in for `AutoField`.
    `identity=False`, which `allocator` implies, gives the column a counter on PostgreSQL too.
    """

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        if cls is AllocatedField and not (options.get("primary_key") or any(arguments[2:3])):
            return cast(Self, AllocatedNumber(*arguments, **options))
        return super().__new__(cls)

    def contribute_to_class(self, cls: type[models.Model], *arguments: Any, **options: Any) -> None:
        """Add the field to its model, and take part in saving it."""
        # No migration follows a change of DEFAULT_AUTO_FIELD in these tables, there or back.
        is_recorder = cls.__module__ == "django.db.migrations.recorder"
        if self.auto_created and (cls._meta.auto_created or not cls._meta.managed or is_recorder):
            kind = models.AutoField if self._declared.bits == 32 else models.BigAutoField
            stock = kind(verbose_name=self.verbose_name, primary_key=True, auto_created=True)
            stock.contribute_to_class(cls, *arguments, **options)
        else:
            super().contribute_to_class(cls, *arguments, **options)

    def _has_generator(self, connection: Connection) -> bool:
        return self._wants_identity and database_of(connection.vendor).has_sequences

    def get_internal_type(self) -> str:
        """The stock field that the backends treat it as."""
        plain = super().get_internal_type()
        return plain.replace("Integer", "Auto") if self._wants_identity else plain

    def rel_db_type(self, connection: Connection) -> str | None:
        """The type of a foreign key to it."""
        plain = models.IntegerField if self._declared.bits == 32 else models.BigIntegerField
        return plain().db_type(connection)

    def db_type(self, connection: Connection) -> str | None:
        """The column's type, which brings no generator with it."""
        narrow = self._declared.bits == 32 and database_of(connection.vendor).narrow_key_type
        return narrow or self.rel_db_type(connection)

    def db_type_suffix(self, connection: Connection) -> str | None:
        """The identity clause, where the column has one."""
        return super().db_type_suffix(connection) if self._has_generator(connection) else None

    def deconstruct(self) -> Deconstructed:
        """Its path and the arguments that a migration must record."""
        name, path, arguments, options = super().deconstruct()
        return (
            name,
            path,
            arguments,
            options | ({} if self._wants_identity else {"identity": False}),
        )
