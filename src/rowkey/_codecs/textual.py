"""What the ids that are strings have in common."""

from typing import Any, NoReturn, Self

from rowkey._runtime import native
from rowkey.errors import InvalidValueError


class TextId(str):
    """Immutable, and holds its canonical text: it hashes, compares and sorts as that text."""

    __slots__ = ()

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        native.never_collect(cls)  # Else reading many rows would set off more collections.

    @classmethod
    def try_parse(cls, text: object) -> Self | None:
        """The id that `text` spells, or `None`."""
        try:
            return cls(text) if isinstance(text, str) else None
        except InvalidValueError:
            return None

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str.__repr__(self)})"

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (str.__str__(self),)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable")

    @classmethod
    def _from_outside(cls, value: Any) -> Self:
        """The id in a value that a client sent."""
        return cls(value)

    @classmethod
    def _pattern_and_example(cls) -> tuple[str, str]:
        raise NotImplementedError

    @classmethod
    def __get_pydantic_core_schema__(cls, source: object, handler: object) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_plain_validator_function(
            cls._from_outside, serialization=core_schema.simple_ser_schema("str")
        )

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: object, handler: object) -> dict[str, object]:
        pattern, example = cls._pattern_and_example()
        return {"type": "string", "pattern": f"^{pattern}$", "examples": [example]}
