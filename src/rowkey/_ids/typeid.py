# cython: embedsignature=False
"""TypeID (specification 0.3): a prefix that names the type, and a UUIDv7 in base 32.

user_01jgfjjz00e8t9v3m5qw2xk7rb
|  | |                        |
prefix: up to 63 of a-z and _, a letter at each end; if empty, the separator goes too
     suffix: 26 lower-case characters of Crockford's base 32
"""

from __future__ import annotations

from datetime import datetime
from typing import Any, ClassVar, Self, TypeVar
from uuid import UUID

from rowkey._codecs import text as formats
from rowkey._codecs.textual import TextId
from rowkey._ids import dated, version7
from rowkey._runtime import checks, native
from rowkey.errors import InvalidValueError

Id = TypeVar("Id", bound="TypeId")

_FORMAT = formats.TYPEID
_LONGEST_PREFIX = 63
PREFIX_RULE = "up to 63 characters of a-z and _, with a letter at each end"


class TypeId(TextId):
    """A TypeID, as a `str` that holds its text. A subclass with a prefix takes no other.

    Examples:
        >>> class UserId(TypeId, prefix="user"):
        ...     pass
        >>> UserId.new().prefix
        'user'
        >>> UserId.try_parse(TypeId.new("order")) is None
        True
    """

    __slots__ = ()
    __module__ = "rowkey"  # Pickles outlive the inner layout.

    PREFIX: ClassVar[str | None] = None
    """The one prefix that a subclass takes."""

    def __init_subclass__(cls, prefix: str | None = None, **options: object) -> None:
        super().__init_subclass__(**options)
        if prefix is not None:
            cls.PREFIX = _prefix_for(cls, prefix)

    def __new__(cls, text: str) -> Self:
        return _parse(cls, text)

    @classmethod
    def new(cls, prefix: str | None = None) -> Self:
        """A TypeID that sorts after every earlier one of its prefix from this process."""
        prefix = _prefix_for(cls, prefix)
        high, low = version7.new_words(0)
        return _build(cls, prefix, high, low)

    @classmethod
    def many(cls, count: int, prefix: str | None = None) -> list[Self]:
        """A rising list of new TypeIDs: up to 100 million."""
        prefix = _prefix_for(cls, prefix)
        made = []
        for position in range(checks.list_length(count)):
            high, low = version7.new_words(position)
            made.append(_build(cls, prefix, high, low))
        return made

    @classmethod
    def at(cls, when: datetime, prefix: str | None = None) -> Self:
        """A TypeID of that time, with random bits after it."""
        high, low = dated.words_at(when)
        return _build(cls, _prefix_for(cls, prefix), high, low)

    @classmethod
    def bounds(cls, start: datetime, end: datetime, prefix: str | None = None) -> tuple[Self, Self]:
        """The lowest TypeID of `start`'s millisecond and the highest of `end`'s, for BETWEEN."""
        lowest, highest = dated.widest_bounds(start, end)
        return cls.from_uuid(lowest, prefix), cls.from_uuid(highest, prefix)

    @classmethod
    def from_uuid(cls, value: UUID, prefix: str | None = None) -> Self:
        """The TypeID whose suffix has the same 128 bits."""
        number = checks.uuid_number(value)
        high, low = native.low_word(number >> 64), native.low_word(number)
        return _build(cls, _prefix_for(cls, prefix), high, low)

    @property
    def prefix(self) -> str:
        """What stands before the last underscore, or empty text."""
        return self[: -_FORMAT.length - 1]

    @property
    def uuid(self) -> UUID:
        """The suffix as a `uuid.UUID`."""
        high, low = _FORMAT.parse(self, len(self) - _FORMAT.length)
        return native.new_uuid(high, low)

    @property
    def time(self) -> datetime:
        """When it was made, in UTC. It raises unless the suffix is a UUID of version 7."""
        return dated.uuid7_time(self.uuid)

    @classmethod
    def _from_outside(cls, value: Any) -> Self:
        if not isinstance(value, str) and isinstance(value, UUID):
            return cls.from_uuid(value)
        return _parse(cls, value)

    @classmethod
    def _pattern_and_example(cls) -> tuple[str, str]:
        example = head("user" if cls.PREFIX is None else cls.PREFIX)
        start = "([a-z]([a-z_]{0,61}[a-z])?_)?" if cls.PREFIX is None else example
        return start + "[0-7][0-9a-hjkmnp-tv-z]{25}", example + "01jgfjjz00e8t9v3m5qw2xk7rb"


def head(prefix: str) -> str:
    """All that stands before the suffix."""
    return prefix + "_" if prefix else ""


def _is_prefix(text: native.Memory, size: int) -> bool:
    if not 0 < size <= _LONGEST_PREFIX or text[0] == ord("_") or text[size - 1] == ord("_"):
        return False
    for at in range(size):  # noqa: SIM110 (a generator would not compile to a C loop)
        if not (ord("a") <= text[at] <= ord("z") or text[at] == ord("_")):
            return False
    return True


def checked_prefix(prefix: str) -> str:
    if not isinstance(prefix, str):
        raise checks.wrong_type("a TypeID's prefix", "text", prefix)
    size = native.text_length(prefix)
    if size and not (native.is_ascii(prefix) and _is_prefix(native.ascii_memory(prefix), size)):
        raise InvalidValueError(f"a TypeID's prefix is {PREFIX_RULE}, not {checks.quote(prefix)}")
    return prefix


def _prefix_for(cls: type[TypeId], prefix: str | None) -> str:
    fixed = cls.PREFIX
    if fixed is not None and prefix is not None and prefix != fixed:
        raise InvalidValueError(
            f"{cls.__name__} has the prefix {fixed!r}, not {checks.quote(prefix)}"
        )
    if prefix is None:
        prefix = "" if fixed is None else fixed
    return checked_prefix(prefix)


def _build(cls: type[formats.Text], prefix: str, high: int, low: int) -> formats.Text:
    size = native.text_length(prefix)
    start = size + 1 if size else 0
    out = native.scratch(start + _FORMAT.length)
    native.copy(out, 0, native.ascii_memory(prefix), 0, size)
    out[size] = ord("_")
    _FORMAT.write(high, low, out, start)
    return native.new_text(cls, out, start + _FORMAT.length)


def _parse(cls: type[Id], text: str) -> Id:
    if not isinstance(text, str):
        raise checks.wrong_type("a TypeID", "text", text)
    size = native.text_length(text)
    start = size - _FORMAT.length
    if start < 0 or not native.is_ascii(text):
        raise _refusal(text)
    memory = native.ascii_memory(text)
    if start and not (memory[start - 1] == ord("_") and _is_prefix(memory, start - 1)):
        raise _refusal(text)
    if not _FORMAT.read(memory, start)[0]:
        raise _refusal(text)
    fixed = cls.PREFIX
    if fixed is not None and fixed != (found := text[: max(start - 1, 0)]):
        raise InvalidValueError(
            f"{checks.quote(text)} is not a {cls.__name__}: "
            f"expected the prefix {fixed!r}, found {found!r}"
        )
    return native.new_text(cls, memory, size)


def _refusal(text: str) -> InvalidValueError:
    prefix, separator, _ = text.rpartition("_")
    if separator and not (
        prefix.isascii() and _is_prefix(native.ascii_memory(prefix), len(prefix))
    ):
        fault = f"expected a prefix of {PREFIX_RULE}, found {checks.quote(prefix)}"
    else:
        fault = _FORMAT.fault(text, len(prefix + separator))
    return _FORMAT.refusal(text, fault)
