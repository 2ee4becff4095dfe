"""URL converters, which make a malformed id a 404. Each kind is registered under its name."""

from django.urls import register_converter
from django.urls.converters import get_converters

from rowkey._ids.typeid import TypeId
from rowkey._keys import urls
from rowkey._keys.kinds import KINDS
from rowkey._keys.public import PublicIds


def _converter(segment: urls.Segment) -> type:
    class Converter:
        regex = urls.PATTERN
        # To Django, a ValueError means that the path does not match.
        to_python, to_url = map(staticmethod, segment)

    return Converter


def typeid_converter(of: type[TypeId] | str) -> type:
    """A converter for one prefix or `TypeId` subclass, to pass to `register_converter`."""
    return _converter(urls.of_prefix(of))


def public_id_converter(ids: PublicIds) -> type:
    """A converter that gives a view the integer key. `reverse` takes the key or its public id."""
    return _converter(urls.of_public_ids(ids))


for _name, _kind in KINDS.items():
    if _name not in get_converters():
        register_converter(_converter(urls.of_kind(_kind)), _name)
