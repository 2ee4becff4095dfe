# cython: embedsignature=False
"""UnifiedId: 64 bits as 13 characters, bit-compatible with Unified for C# and TypeScript.

    symbol   1      2      3    ...    13
    bits   63-60  59-55  54-50  ...   4-0       alphabet 0-9 A-V

The leading symbols are the partition key, and so are the top bits of the partition number.
"""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, ClassVar, Self
from uuid import UUID

from rowkey._codecs import framing, hashes
from rowkey._codecs import text as formats
from rowkey._codecs.textual import TextId
from rowkey._runtime import batches, checks, entropy, native, times
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    from typing_extensions import Buffer

_FORMAT = formats.UNIFIED
_MOST_PARTITIONS = 65_535
_TICKS_IN_1970 = 621_355_968_000_000_000
_LAST_TICK = 3_155_378_975_999_999_999

DOTNET_WHITE_SPACE = (
    formats.WHITE_SPACE
    + "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"
    + "".join(map(chr, range(0x2000, 0x200B)))
)


class UnifiedId(TextId):
    """A 64-bit id, as a `str` of 13 characters. Build one from its text or its number.

    Examples:
        >>> UnifiedId(41)
        UnifiedId('0000000000019')
        >>> int(UnifiedId("0000000000019"))
        41
    """

    __slots__ = ()
    __module__ = "rowkey"  # Pickles outlive the inner layout.

    EMPTY: ClassVar[UnifiedId]
    """Zero, which is false."""

    def __new__(cls, value: str | int) -> Self:
        if isinstance(value, str):
            return _FORMAT.canonical(cls, value)
        return _FORMAT.format(cls, 0, word_of(value))

    @classmethod
    def new(cls) -> Self:
        """A new id of 64 random bits, never zero."""
        return _FORMAT.format(cls, 0, _random_word())

    @classmethod
    def many(cls, count: int) -> list[Self]:
        """A list of new ids: up to 100 million."""
        return [_FORMAT.format(cls, 0, _random_word()) for _ in range(checks.list_length(count))]

    @classmethod
    def parse(cls, text: str | None) -> Self:
        """As the constructor, but `None` and blank text give `EMPTY`, as they do in C#."""
        if text is not None and not isinstance(text, str):
            raise checks.wrong_type("the text to parse", "str or None", text)
        return cls(0 if text is None or _is_blank(text) else text)

    @classmethod
    def fnv1a(cls, value: str | bytes | UUID | int) -> Self:
        """What C#'s FromString, FromBytes, FromGuid and FromInt64 give. Prefer `derive`."""
        data = _bytes_as_in_dotnet(value)
        return _FORMAT.format(cls, 0, hashes.fnv1a(native.memory(data), 0, len(data)))

    @classmethod
    def derive(cls, *parts: object) -> Self:
        """A stable, evenly spread hash of a natural key.

        A part is `None`, a boolean, an integer of 2,048 bits at most, text or bytes under 2 GB, a
        UUID, a date, an aware time or a `Decimal`.

        Examples:
            >>> UnifiedId.derive("shop-1", 23) == UnifiedId.derive("shop-12", 3)
            False
        """
        return _FORMAT.format(cls, 0, framing.hash64(parts))

    @classmethod
    def at(cls, when: datetime) -> Self:
        """The .NET ticks of that moment in UTC. Equal times give equal ids."""
        ticks = times.to_nanoseconds(when) // 100 + _TICKS_IN_1970
        if not 0 <= ticks <= _LAST_TICK:
            raise InvalidValueError(f"the time {when} is outside the years 1 to 9999 in UTC")
        return cls(ticks)

    @property
    def int64(self) -> int:
        """The signed number, which is what a BIGINT column holds."""
        return native.to_signed(_FORMAT.parse(self, 0)[1])

    @property
    def uint64(self) -> int:
        """The unsigned number."""
        return _FORMAT.parse(self, 0)[1]

    def __int__(self) -> int:
        return native.to_signed(_FORMAT.parse(self, 0)[1])

    def __bool__(self) -> bool:
        return _FORMAT.parse(self, 0)[1] != 0

    def partition_key(self, length: int = 3) -> str:
        """The first `length` characters, from 1 to 12: 16,384 keys at the default."""
        return self[: partition_key_length(length)]

    def partition_number(self, count: int = 32_768) -> int:
        """Its partition, from 0 to `count - 1`. The count is 65,535 at most."""
        return partition_of(_FORMAT.parse(self, 0)[1], partition_count(count))

    def partition_label(self, count: int = 9_999) -> str:
        """The partition number, padded with zeros to as many digits as `count` has."""
        return str(self.partition_number(count)).zfill(len(str(count)))

    @staticmethod
    def partition_ranges(number: int, count: int = 32_768) -> list[tuple[int, int]]:
        """One partition as inclusive BIGINT ranges: two of them where the sign flips."""
        count = partition_count(count)
        number = checks.integer("the partition number", number, 0, count - 1)
        size = checks.UINT64_MAX // count
        first = number * size
        last = checks.UINT64_MAX if number == count - 1 else first + size - 1
        if first <= checks.INT64_MAX < last:
            return [(first, checks.INT64_MAX), (checks.INT64_MIN, native.to_signed(last))]
        return [(native.to_signed(first), native.to_signed(last))]

    @classmethod
    def _from_outside(cls, value: object) -> Self:
        if not isinstance(value, str):  # JavaScript may have rounded a number.
            raise checks.wrong_type("a UnifiedId", "sent as text", value)
        return _FORMAT.canonical(cls, value)

    @classmethod
    def _pattern_and_example(cls) -> tuple[str, str]:
        return "[0-9A-Fa-f][0-9A-Va-v]{12}", "DNFPVU1LD2DA4"


def word_of(value: object) -> int:
    """The 64 bits of an id's text or number."""
    if isinstance(value, str):
        if native.text_length(value) != _FORMAT.length:
            value = value.strip(formats.WHITE_SPACE)
        return _FORMAT.parse(value, 0)[1]
    if not checks.is_integer(value):
        raise checks.wrong_type("a UnifiedId", "text or an integer", value)
    return native.low_word(checks.integer("a UnifiedId", value, _LOWEST, _HIGHEST))


_LOWEST, _HIGHEST = checks.INT64_MIN, checks.UINT64_MAX


def _random_word() -> int:
    word = entropy.word()
    while word == 0:
        word = entropy.word()
    return word


def _is_blank(text: str) -> bool:
    return not text.strip(DOTNET_WHITE_SPACE)


def _bytes_as_in_dotnet(value: object) -> bytes:
    if type(value) is bytes:
        data = value
    elif isinstance(value, str):
        data = b"" if _is_blank(value) else checks.utf8("the text", value)
    elif isinstance(value, (bytes, bytearray, memoryview)):
        data = bytes(value)
    elif isinstance(value, UUID):
        data = value.bytes_le if value.int else b""
    elif checks.is_integer(value):
        word = word_of(value)
        data = int.to_bytes(word, 8, "little") if word else b""
    else:
        raise checks.wrong_type("the value to hash", "str, bytes, a UUID or an integer", value)
    if not data:
        raise InvalidValueError(
            f"fnv1a cannot hash {checks.quote(value)}: like Unified, it refuses zero, the nil "
            "UUID, empty bytes and blank text. derive takes them all."
        )
    return data


def partition_key_length(length: int) -> int:
    return checks.integer("a partition key's length", length, 1, 12)


def partition_count(count: int) -> int:
    return checks.integer("the number of partitions", count, 1, _MOST_PARTITIONS)


def partition_of(word: int, count: int) -> int:
    return min(word // (native.MASK64 // count), count - 1)


def unified_batches(count: int) -> Iterator[batches.Batch]:
    return batches.of_random(count, _fill)


def _fill(count: int, out: Buffer) -> None:
    random = entropy.fresh(8 * count)
    source, target = native.memory(random), native.memory(out)
    for row in range(count):
        word = native.load64(source, 8 * row)
        native.store64(target, 8 * row, word if word else _random_word())


UnifiedId.EMPTY = UnifiedId(0)
