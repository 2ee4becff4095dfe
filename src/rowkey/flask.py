"""URL converters for Flask, which make a malformed id a 404."""

from rowkey._ids.typeid import TypeId
from rowkey._keys import urls
from rowkey._keys.kinds import KINDS
from rowkey._keys.public import PublicIds
from rowkey._runtime.extras import needs_extra
from rowkey.errors import InvalidValueError

with needs_extra("flask"):
    from werkzeug.routing import BaseConverter, ValidationError

__all__ = ["CONVERTERS", "public_id_converter", "typeid_converter"]


def _converter(segment: urls.Segment) -> type[BaseConverter]:
    class Converter(BaseConverter):
        regex = urls.PATTERN

        def to_python(self, value: str) -> object:
            try:
                return segment.read(value)
            except InvalidValueError:
                raise ValidationError from None

        def to_url(self, value: object) -> str:
            return segment.write(value)

    return Converter


def typeid_converter(of: type[TypeId] | str) -> type[BaseConverter]:
    """A converter for one prefix or `TypeId` subclass, to put in `app.url_map.converters`."""
    return _converter(urls.of_prefix(of))


def public_id_converter(ids: PublicIds) -> type[BaseConverter]:
    """A converter that gives a view the integer key. `url_for` takes the key or its public id."""
    return _converter(urls.of_public_ids(ids))


CONVERTERS = {
    name.replace("-", "_"): _converter(urls.of_kind(kind)) for name, kind in KINDS.items()
}
"""One for each kind, such as `<ulid:id>`: `app.url_map.converters.update(CONVERTERS)`."""
