"""Annotations for integer keys. `UnifiedId`, `Ulid` and `TypeId` are Pydantic types as they are."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Annotated, Any

from rowkey._ids.unified import UnifiedId
from rowkey._keys import requests
from rowkey._keys.cipher import KeyCipher
from rowkey._keys.public import PublicIds
from rowkey._keys.types import INTEGER_PATTERN, parse_integer
from rowkey._runtime import checks
from rowkey._runtime.extras import needs_extra
from rowkey.errors import WrongTypeError

with needs_extra("pydantic"):
    from pydantic import BaseModel, ConfigDict, model_validator
    from pydantic_core import CoreSchema, core_schema

__all__ = ["Encrypted", "FromRow", "IntText", "Trusted"]


class _AsText:
    def __get_pydantic_core_schema__(self, source: object, handler: object) -> CoreSchema:
        return core_schema.json_or_python_schema(
            json_schema=core_schema.no_info_after_validator_function(
                parse_integer, core_schema.str_schema()
            ),
            python_schema=core_schema.no_info_plain_validator_function(requests.parse_any_integer),
            serialization=core_schema.to_string_ser_schema(),
        )

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: object
    ) -> dict[str, object]:
        return {"type": "string", "pattern": INTEGER_PATTERN, "examples": ["662025712435200001"]}


IntText = Annotated[int, _AsText()]
"""A 64-bit integer that is a string in JSON, where JavaScript would round a number."""

_is_reading_row = ContextVar("rowkey_is_reading_row", default=False)


class Trusted(int):
    """A plain key that the server vouches for. No request can produce one."""

    __slots__ = ()


class Encrypted:
    """`Annotated[int, Encrypted(ids)]` is an integer in Python and a public id outside.

    With a `KeyCipher`, it is a `UnifiedId` outside.

    FastAPI validates a request as Python values, so a bare `int` could be a client's, and is
    refused. Pass your own as `Trusted(key)`, or read them from objects with `FromRow`.

    Examples:
        >>> orders = PublicIds("correct horse battery staple", "order")
        >>> order_id = TypeAdapter(Annotated[int, Encrypted(orders)])
        >>> order_id.validate_python(orders.encrypt(41))
        41
    """

    def __init__(self, cipher: PublicIds | KeyCipher) -> None:
        if not isinstance(cipher, PublicIds | KeyCipher):
            raise checks.wrong_type("Encrypted's argument", "a PublicIds or a KeyCipher", cipher)
        self._cipher = cipher

    def _validate(self, value: object) -> int:
        if isinstance(value, Trusted) or (type(value) is int and _is_reading_row.get()):
            return parse_integer(int(value))
        if not isinstance(value, str):
            raise WrongTypeError(
                f"the id must be sent as its text, not as {type(value).__name__} "
                "(server code passes rowkey.pydantic.Trusted(key), or uses FromRow)"
            )
        return self._cipher.decrypt(value)

    def _serialize(self, key: int, info: core_schema.SerializationInfo) -> str | int:
        return str(self._cipher.encrypt(key)) if info.mode_is_json() else Trusted(key)

    def __get_pydantic_core_schema__(self, source: object, handler: object) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(
            self._validate,
            serialization=core_schema.plain_serializer_function_ser_schema(
                self._serialize, info_arg=True
            ),
        )

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: object
    ) -> dict[str, object]:
        if isinstance(ids := self._cipher, PublicIds):
            # Zero is the least likely to be a row's key.
            return {"type": "string", "pattern": f"^{ids.pattern}$", "examples": [ids.encrypt(0)]}
        return UnifiedId.__get_pydantic_json_schema__(schema, handler)


class FromRow(BaseModel):
    """A model that reads ORM objects, and trusts the integer keys in them, however deep."""

    model_config = ConfigDict(from_attributes=True)

    @model_validator(mode="wrap")
    @classmethod
    def _trust_attributes(cls, data: object, validate: Callable[[object], Any]) -> Any:
        # Whatever a client sends arrives as a mapping or another built-in type.
        is_sent = isinstance(data, Mapping) or type(data).__module__ == "builtins"
        if is_sent or requests.is_validating.get():
            return validate(data)
        token = _is_reading_row.set(True)
        try:
            return validate(data)
        finally:
            _is_reading_row.reset(token)
