"""marshmallow-sqlalchemy: a Snowflake is a string, and a malformed id is refused."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from marshmallow import ValidationError, fields

from rowkey._keys.types import parse_sent_integer
from rowkey.errors import InvalidValueError
from rowkey.sqlalchemy._types import KeyColumnType, SnowflakeType, TextIdType


class KeyText(fields.String):
    parse: Callable[[object], Any]

    def _deserialize(self, value: object, *arguments: object, **options: object) -> Any:
        try:
            return type(self).parse(value)
        except InvalidValueError as error:
            raise ValidationError(str(error)) from None


def _field_class(converter: object, column_type: KeyColumnType) -> type[KeyText]:
    parse = parse_sent_integer if isinstance(column_type, SnowflakeType) else column_type._parse
    return type("KeyText", (KeyText,), {"parse": parse})


def adapt(package: Any) -> None:
    package.ModelConverter.SQLA_TYPE_MAPPING.update(
        dict.fromkeys([SnowflakeType, TextIdType], _field_class)
    )
    serialize = package.fields.Related._serialize

    @wraps(serialize)
    def _serialize(self: Any, *arguments: Any, **options: Any) -> object:
        shown, keys = serialize(self, *arguments, **options), self.related_keys
        values = shown if len(keys) > 1 else {keys[0].key: shown}
        for key in keys:
            is_ours = any(
                isinstance(each.type, SnowflakeType) for each in getattr(key, "columns", ())
            )
            if is_ours and values[key.key] is not None:
                values[key.key] = str(values[key.key])
        return values if len(keys) > 1 else values[keys[0].key]

    package.fields.Related._serialize = _serialize
