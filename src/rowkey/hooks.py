"""For the libraries that refuse a subclass of `str`, as `UnifiedId`, `Ulid` and `TypeId` are.

Each call imports its library only when it is made. Those that take `TypeId` subclasses need them
named, since their library looks a class up exactly.
"""

from typing import Any

from rowkey._codecs.textual import TextId
from rowkey._ids.typeid import TypeId
from rowkey._ids.ulid import Ulid
from rowkey._ids.unified import UnifiedId

__all__ = [
    "add_to_polyfactory",
    "add_to_yaml",
    "decode",
    "encode",
    "litestar_plugin",
    "strawberry_scalars",
]

_CLASSES: tuple[type[UnifiedId | Ulid | TypeId], ...] = (UnifiedId, Ulid, TypeId)


def _is_id_class(cls: object) -> bool:
    return isinstance(cls, type) and issubclass(cls, TextId)


def encode(value: object) -> str:
    """msgspec's `enc_hook`."""
    if not isinstance(value, TextId):
        raise NotImplementedError(f"objects of type {type(value).__name__} cannot be encoded")
    return str(value)


def decode(cls: Any, value: object) -> Any:
    """msgspec's `dec_hook`."""
    if not _is_id_class(cls):
        raise NotImplementedError(f"objects of type {cls} cannot be decoded")
    return cls._from_outside(value)


def litestar_plugin() -> Any:
    """For `Litestar(plugins=[...])`: ids in paths, queries, bodies, responses and the schema."""
    from litestar.openapi.spec import OpenAPIType, Schema
    from litestar.plugins import InitPluginProtocol, OpenAPISchemaPlugin

    class IdPlugin(InitPluginProtocol, OpenAPISchemaPlugin):
        def on_app_init(self, app_config: Any) -> Any:
            app_config.type_encoders = {TextId: encode, **(app_config.type_encoders or {})}
            app_config.type_decoders = [*(app_config.type_decoders or ()), (_is_id_class, decode)]
            return app_config

        @staticmethod
        def is_plugin_supported_type(value: object) -> bool:
            return _is_id_class(value)

        def to_openapi_schema(self, field_definition: Any, schema_creator: object) -> Schema:
            pattern, example = field_definition.annotation._pattern_and_example()
            return Schema(type=OpenAPIType.STRING, pattern=f"^{pattern}$", examples=[example])

    return IdPlugin()


def add_to_yaml() -> None:
    """Make PyYAML's dumpers write an id as plain text."""
    from yaml.representer import Representer, SafeRepresenter

    def represent(dumper: SafeRepresenter, value: TextId) -> Any:
        return dumper.represent_str(str(value))

    for representer in (SafeRepresenter, Representer):
        representer.add_multi_representer(TextId, represent)


def strawberry_scalars(*classes: type[TypeId]) -> dict[object, Any]:
    """For `StrawberryConfig(scalar_map=...)`: a scalar named after each class."""
    from strawberry import scalar

    return {
        cls: scalar(name=cls.__name__, serialize=str, parse_value=cls._from_outside)
        for cls in (*_CLASSES, *classes)
    }


def add_to_polyfactory(*classes: type[TypeId]) -> None:
    """Make every factory give new ids."""
    from polyfactory import BaseFactory

    for cls in (*_CLASSES, *classes):
        BaseFactory.add_provider(cls, cls.new)
