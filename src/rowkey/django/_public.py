"""A field with no column, that shows a model's integer key as a public id."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, cached_property, wraps
from typing import TYPE_CHECKING, Any, Self, overload

from django.core.exceptions import EmptyResultSet, FieldError, ImproperlyConfigured
from django.db import models
from django.db.models import lookups
from django.db.models.expressions import Col, ExpressionList, OrderByList, Value

from rowkey._keys.public import ONLY_WHOLE, PublicIds
from rowkey._runtime import checks
from rowkey.django._base import Deconstructed, Field, public_path
from rowkey.django._compat import Connection
from rowkey.django._typing import CharField

if TYPE_CHECKING:
    Lookup = lookups.Lookup[Any]
else:
    Lookup = object


class PublicIdField(CharField[None, "str | None"]):
    """The model's integer key as a public id. It has no column and no migration.

    `field` names another integer field to show. Filter by it, select it, or read it from an object,
    where it is `None` until there is a key. What is not one of `ids` matches no row.
    """

    description = "Public id"

    def __init__(self, ids: PublicIds, field: str = "pk", **options: Any) -> None:
        if not isinstance(ids, PublicIds):
            raise checks.wrong_type("PublicIdField's argument", "a PublicIds", ids)
        self.ids, self._field_name, self._options = ids, field, options
        _watch_functions()
        fixed: dict[str, Any] = {"editable": False, "blank": True, "unique": field == "pk"}
        super().__init__(max_length=len(ids.encrypt(0)), **fixed | options)

    def deconstruct(self) -> Deconstructed:
        """Its path and arguments, which no migration records."""
        path = public_path(f"{type(self).__module__}.{type(self).__qualname__}")
        return self.name, path, [self.ids, self._field_name], dict(self._options)

    def get_attname_column(self) -> Any:
        """Its attribute, and no column."""
        return self.get_attname(), None

    def contribute_to_class(
        self, cls: type[models.Model], name: str, private_only: bool = True
    ) -> None:
        """Add the field to its model, and keep it out of the model's table and migrations."""
        parent = self.model if getattr(self, "mti_inherited", False) else None
        for cached in ("key_field", "_key_name"):
            vars(self).pop(cached, None)
        super().contribute_to_class(cls, name, private_only=True)
        self.model = parent or cls  # So that a child's query joins the table that has the key.
        setattr(cls, name, self)

    def __copy__(self) -> Self:
        """History packages copy it to a model that has the key, but not as its primary key."""
        twin: Self = super().__copy__()
        if hasattr(self, "model") and self.model._meta.pk:
            twin._field_name = self._key_name
        return twin

    @cached_property
    def _key_name(self) -> str:
        meta = self.model._meta
        field: Any = meta.pk if self._field_name == "pk" else meta.get_field(self._field_name)
        return str(field.attname)

    @cached_property
    def key_field(self) -> Field:
        """The field whose integer it shows."""
        key = field = self.model._meta.get_field(self._key_name)
        while isinstance(key, models.ForeignKey):
            key = key.target_field
        if not isinstance(key, models.IntegerField) or not isinstance(field, models.Field):
            raise ImproperlyConfigured(f"{self} shows an integer, and {field} holds none")
        return field

    @overload  # type: ignore[override]
    def __get__(self, instance: None, owner: Any) -> Self: ...

    @overload
    def __get__(self, instance: models.Model, owner: Any) -> str | None: ...

    def __get__(self, instance: models.Model | None, owner: Any = None) -> Any:
        if instance is None:
            return self
        key = getattr(instance, self._key_name)
        if type(key) is not int:
            if key is None or hasattr(key, "resolve_expression"):
                return None
            key = self.key_field.to_python(key)
        return self.ids.encrypt(key)

    def __set__(self, instance: Any, value: object) -> None:
        """Validation and copying set every field to what it is already."""
        if value not in (None, "") and self.ids.try_decrypt(value) != self.ids.try_decrypt(
            self.__get__(instance, None) or ""
        ):
            raise AttributeError(f"{self} follows from the key, and cannot be set")

    def get_col(self, alias: str, output_field: Any = None) -> Col:
        """The key's column, read and compared as public ids."""
        return Col(alias, self.key_field, self)

    def from_db_value(self, value: int | None, expression: object, connection: object) -> Any:
        """The public id of a selected key."""
        return None if value is None else self.ids.encrypt(value)

    def get_prep_value(self, value: object) -> int | None:
        """The key behind a public id, or `None`."""
        return self.ids.try_decrypt(value.value if isinstance(value, Value) else value)

    def db_type(self, connection: Connection) -> str | None:
        """The key's."""
        return self.key_field.rel_db_type(connection)

    def get_lookup(self, lookup_name: str) -> Any:
        """The admin's search finds a whole id. Ids compare in the order of their keys."""
        return _LOOKUPS.get(lookup_name)

    def get_transform(self, lookup_name: str) -> None:
        """None: it would be of the key, and not of the id."""


def _is_public(expression: object) -> bool:
    return isinstance(getattr(expression, "__dict__", {}).get("output_field"), PublicIdField)


@cache
def _watch_functions() -> None:
    """A function may count public ids, or choose among them. Any other would show their keys."""
    resolve = models.Func.resolve_expression

    @wraps(resolve)
    def resolve_expression(self: models.Func, *arguments: Any, **options: Any) -> Any:
        resolved: Any = resolve(self, *arguments, **options)
        sources = getattr(resolved, "source_expressions", ())
        if any(map(_is_public, sources)) and not (
            isinstance(self, (models.Count, ExpressionList, OrderByList))
            or isinstance(resolved.output_field, PublicIdField)
        ):
            raise FieldError(ONLY_WHOLE.format(type(self).__name__))
        return resolved

    models.Func.resolve_expression = resolve_expression  # type: ignore[method-assign, assignment]


def _is_expression(value: object) -> bool:
    return hasattr(value, "resolve_expression") and not isinstance(value, Value)


class _OneId(Lookup):
    """`rhs` stays text until the statement is compiled, since Django takes `None` for IS NULL."""

    def get_prep_lookup(self) -> object:
        return super().get_prep_lookup() if _is_expression(self.rhs) else self.rhs

    def process_rhs(self, compiler: Any, connection: Connection) -> Any:
        if _is_expression(self.rhs):
            return super().process_rhs(compiler, connection)
        if (key := self.lhs.output_field.get_prep_value(self.rhs)) is None:
            raise EmptyResultSet
        return "%s", [key]


class _Exact(_OneId, lookups.Exact):
    pass


class _Above(_OneId, lookups.GreaterThan):
    pass


class _From(_OneId, lookups.GreaterThanOrEqual):
    pass


class _Below(_OneId, lookups.LessThan):
    pass


class _UpTo(_OneId, lookups.LessThanOrEqual):
    pass


_LOOKUPS: dict[str, type] = {
    **dict.fromkeys(["exact", "iexact", "icontains", "istartswith"], _Exact),
    "gt": _Above,
    "gte": _From,
    "lt": _Below,
    "lte": _UpTo,
    "in": lookups.In,  # It leaves out the `None` of what is no id.
    "isnull": lookups.IsNull,
}


def public_id_fields(model: type[models.Model]) -> Iterable[PublicIdField]:
    return (field for field in model._meta.private_fields if isinstance(field, PublicIdField))
