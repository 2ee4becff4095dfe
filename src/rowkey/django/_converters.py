"""URL converters, which make a malformed id a 404. Each kind is registered under its name."""

from collections.abc import Callable

from django.urls import register_converter
from django.urls.converters import get_converters

from rowkey._ids.typeid import TypeId
from rowkey._keys import spellings
from rowkey._keys.kinds import KINDS, Kind
from rowkey._keys.types import typeid_type


def _converter(parse: Callable[[str], object]) -> type:
    class Converter:
        regex = spellings.URL_PATTERN

        def to_python(self, text: str) -> object:
            return parse(text)  # To Django, a ValueError means that the path does not match.

        def to_url(self, value: str) -> str:
            return str(parse(value))

    return Converter


def typeid_converter(of: type[TypeId] | str) -> type:
    """A converter for one prefix or `TypeId` subclass, to pass to `register_converter`."""
    return _converter(spellings.parser(typeid_type(of)))


def _register(kind: Kind) -> None:
    if kind.name not in get_converters():
        register_converter(_converter(spellings.parser_of_any_prefix(kind.type)), kind.name)


for _kind in KINDS.values():
    _register(_kind)
