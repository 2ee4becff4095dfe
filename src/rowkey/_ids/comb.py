"""COMB UUIDs: version 4, with the leading bytes naming a block of time or of a counter.

    | block number | random | version 4 | random | variant | random |
    |      16      |   32   |     4     |   12   |    2    |   62   |

The block number is (value // block_size) % block_count, in 8, 16 or 24 bits. Inserts of one block
land in one part of an index, and the numbers wrap, so old pages are used again.
"""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING
from uuid import UUID

from rowkey._runtime import batches, checks, clock, entropy, native, times
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    from typing_extensions import Buffer

# Releases of sequential-uuids disagree on any other count.
_PREFIX_BITS = {2**8: 8, 2**16: 16, 2**24: 24}
_VERSION_BITS, _VERSION_4 = 0xF000, 0x4000
_VARIANT = 0x8000_0000_0000_0000


class Comb(native.Ordinary):
    """Makes COMB UUIDs with blocks of `block_size` seconds, or of that many values of a counter.

    `block_count` is 256, 65,536 or 2**24.

    Examples:
        >>> Comb(block_size=1000).from_counter(2500).hex[:4]
        '0002'
    """

    def __init__(self, block_size: int = 60, block_count: int = 65_536) -> None:
        self.block_size = checks.integer("block_size", block_size, 1, 2**31 - 1)
        self.block_count = checks.integer("block_count", block_count, 1, 2**31 - 1)
        if block_count not in _PREFIX_BITS:
            raise InvalidValueError(f"block_count must be 256, 65536 or 2**24, not {block_count}")
        self._seconds, self._prefix_bits = self.block_size, _PREFIX_BITS[block_count]

    def new(self) -> UUID:
        """A new UUID in the block of this moment."""
        return self._in_block(self._block_now())

    def many(self, count: int) -> list[UUID]:
        """A list of new UUIDs: up to 100 million."""
        return [self._in_block(self._block_now()) for _ in range(checks.list_length(count))]

    def at(self, when: datetime) -> UUID:
        """A new UUID in the block of that time."""
        return self._in_block(times.to_ms(when) // 1000 // self.block_size)

    def from_counter(self, counter: int) -> UUID:
        """What `uuid_sequence_nextval` gives when its sequence returns `counter`."""
        value = checks.integer("the counter", counter, checks.INT64_MIN + 1, checks.INT64_MAX) - 1
        block = abs(value) // self.block_size  # C rounds towards zero.
        return self._in_block(-block if value < 0 else block)

    def _block_now(self) -> int:
        if not self._seconds:  # C would divide by it.
            raise AttributeError("this Comb's __init__ has not run")
        return clock.now_second() // self._seconds

    def _in_block(self, block: int) -> UUID:
        high = _high(block, self._prefix_bits, entropy.word())
        return native.new_uuid(high, entropy.word() >> 2 | _VARIANT)

    def _batches(self, count: int) -> Iterator[batches.Batch]:
        return batches.of_random(count, self._fill)

    def _fill(self, count: int, out: Buffer) -> None:
        block, random = self._block_now(), entropy.fresh(16 * count)
        source, target = native.memory(random), native.memory(out)
        gil = native.release_gil()
        for row in range(count):
            high = _high(block, self._prefix_bits, native.load64(source, 16 * row))
            low = native.load64(source, 16 * row + 8) >> 2 | _VARIANT
            native.store64_big(target, 16 * row, high)
            native.store64_big(target, 16 * row + 8, low)
        native.regain_gil(gil)

    def __reduce__(self) -> tuple[object, ...]:
        return Comb, (self.block_size, self.block_count)

    def __repr__(self) -> str:
        return f"Comb(block_size={self.block_size}, block_count={self.block_count})"


def _high(block: int, prefix_bits: int, random: int) -> int:
    prefix = native.to_unsigned(block) << (64 - prefix_bits) & native.MASK64
    return prefix | random >> prefix_bits & ~_VERSION_BITS | _VERSION_4


_default = Comb()
comb_batches = _default._batches


def comb() -> UUID:
    """A new UUID of version 4 whose first 16 bits are the minute, wrapping every 45 days.

    Examples:
        >>> comb().version
        4
    """
    return _default._in_block(_default._block_now())


comb.__module__ = "rowkey"  # Migrations record the path, and outlive the inner layout.
