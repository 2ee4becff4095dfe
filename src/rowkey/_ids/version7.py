"""UUID version 7 (RFC 9562), with a counter of fixed length as its section 6.2 describes.

    | unix ms | version 7 | counter high | variant | counter low | random |
    |   48    |     4     |      12      |    2    |     14      |   48   |

New ULIDs and TypeIDs are these same 128 bits. `dated` has those of a given time.
"""

from __future__ import annotations

from rowkey._runtime import checks, entropy, native, ticker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from uuid import UUID

    from typing_extensions import Buffer

    from rowkey._runtime.batches import Batch


_ticker = ticker.shared
_RANDOM_BITS = 0xFFFF_FFFF_FFFF


def words(ms: int, counter: int, random: int) -> tuple[int, int]:
    return (
        ms << 16 | 0x7000 | counter >> 14,
        (0x8000 | counter & 0x3FFF) << 48 | random & _RANDOM_BITS,
    )


def new_words(position: int) -> tuple[int, int]:
    ms, counter = _ticker.next(position)
    return words(ms, counter, entropy.word())


def uuid7() -> UUID:
    """A new UUID of version 7, which sorts after every earlier one from this process.

    Examples:
        >>> uuid7() < uuid7()
        True
    """
    high, low = new_words(0)
    return native.new_uuid(high, low)


def uuid7_many(count: int) -> list[UUID]:
    """A rising list of new UUIDs of version 7: up to 100 million."""
    made = []
    for position in range(checks.list_length(count)):
        high, low = new_words(position)
        made.append(native.new_uuid(high, low))
    return made


def uuid7_batches(count: int) -> Iterator[Batch]:
    from rowkey._runtime import batches

    return batches.of_ticks(count, _fill)


def _fill(ms: int, first: int, count: int, out: Buffer) -> None:
    random = entropy.fresh(6 * count + 2)
    source, target = native.memory(random), native.memory(out)
    gil = native.release_gil()
    for row in range(count):
        high, low = words(ms, first + row, native.load64(source, 6 * row))
        native.store64_big(target, 16 * row, high)
        native.store64_big(target, 16 * row + 8, low)
    native.regain_gil(gil)


uuid7.__module__ = "rowkey"  # Migrations record the path, and outlive the inner layout.
