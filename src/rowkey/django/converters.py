"""URL converters, which make a malformed id a 404. Each kind is registered under its name."""

from typing import Any

from django.urls import register_converter
from django.urls.converters import get_converters

from rowkey.ids.kinds import KINDS, Kind, typeid_kind
from rowkey.ids.typeid import TypeId


def _converter(parse: Any) -> type[Any]:
    class Converter:
        regex = "[0-9A-Za-z_-]{1,90}"

        def to_python(self, text: str) -> Any:
            return parse(text)  # To Django, a ValueError means that the path does not match.

        def to_url(self, value: Any) -> str:
            return str(parse(value))

    return Converter


def typeid_converter(of: type[TypeId] | str) -> type[Any]:
    """A converter for one prefix or `TypeId` subclass, to pass to `register_converter`."""
    return _converter(typeid_kind(of).parse)


def _register(kind: Kind) -> None:
    if kind.name not in get_converters():
        register_converter(_converter(TypeId if kind.name == "typeid" else kind.parse), kind.name)


for _kind in KINDS.values():
    _register(_kind)
