"""Django Ninja's model schemas: a Snowflake is a string, and a malformed id is refused."""

from collections.abc import Callable
from functools import wraps
from types import NoneType
from typing import Annotated, Any, get_args
from uuid import UUID

from pydantic import BeforeValidator, PlainSerializer, PlainValidator, WithJsonSchema

from rowkey._keys import spellings
from rowkey._keys.requests import parse_any_integer
from rowkey._keys.types import INTEGER_PATTERN
from rowkey.django._base import IdField
from rowkey.django._packages._paths import is_snowflake, key_of


def _as_text(parse: Callable[[Any], object], **schema: str) -> Any:
    """Ninja dumps a response as Python values, so it is text there too."""
    return Annotated[
        Any,
        PlainValidator(parse),
        PlainSerializer(str),
        WithJsonSchema({"type": "string", **schema}),
    ]


def _type_of(key: Any) -> Any:
    if is_snowflake(key):
        return _as_text(parse_any_integer, pattern=INTEGER_PATTERN)
    if isinstance(key, IdField):
        return _as_text(spellings.parser(key._key_type)) if key._key_type.is_text else UUID
    return None


def adapt(factory: Any) -> None:
    stock = factory.get_schema_field

    @wraps(stock)
    def get_schema_field(field: Any, *, depth: int = 0, **options: Any) -> tuple[Any, Any]:
        if (field.is_relation and depth) or not (ours := _type_of(key_of(field))):
            return stock(field, depth=depth, **options)  # type: ignore[no-any-return]
        is_many = field.one_to_many or field.many_to_many
        stand_in = _Reverse(field) if is_many else field
        theirs, info = stock(stand_in, depth=depth, **options)
        info.metadata = []  # A limit of length, which is not for the id's other spellings.
        if is_many:
            item = Annotated[ours, BeforeValidator(lambda row: getattr(row, "pk", row))]  # type: ignore[valid-type]
            ours = list[item]
        return ours | None if NoneType in get_args(theirs) else ours, info

    factory.get_schema_field = get_schema_field


class _Reverse:
    """A relation to many, as one to a single row. Ninja cannot make a list of every type of key."""

    one_to_many = many_to_many = False

    def __init__(self, field: Any) -> None:
        self._field = field

    def __getattr__(self, name: str) -> Any:
        return getattr(self._field, name)
