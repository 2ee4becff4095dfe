"""URL converters for Flask, which make a malformed id a 404."""

from collections.abc import Callable
from typing import Any

from rowkey._ids.typeid import TypeId
from rowkey._keys import spellings
from rowkey._keys.kinds import KINDS
from rowkey._keys.types import typeid_type
from rowkey._runtime.extras import needs_extra
from rowkey.errors import InvalidValueError

with needs_extra("flask"):
    from werkzeug.routing import BaseConverter, ValidationError

__all__ = ["CONVERTERS", "typeid_converter"]


def _converter(parse: Callable[[Any], object]) -> type[BaseConverter]:
    class Converter(BaseConverter):
        regex = spellings.URL_PATTERN

        def to_python(self, value: str) -> object:
            try:
                return parse(value)
            except InvalidValueError:
                raise ValidationError from None

        def to_url(self, value: object) -> str:
            return str(parse(value))

    return Converter


def typeid_converter(of: type[TypeId] | str) -> type[BaseConverter]:
    """A converter for one prefix or `TypeId` subclass, to put in `app.url_map.converters`."""
    return _converter(spellings.parser(typeid_type(of)))


CONVERTERS = {
    name.replace("-", "_"): _converter(spellings.parser_of_any_prefix(kind.type))
    for name, kind in KINDS.items()
}
"""One for each kind, such as `<ulid:id>`: `app.url_map.converters.update(CONVERTERS)`."""
