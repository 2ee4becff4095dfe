"""The key that a table's next ones should follow, which is not always its highest.

A *stray* key stands in the top half of its range, far above the others: a sentinel such as
2**63 - 1, or an id from elsewhere. Following it would leave the table little room, or none.
"""

from collections.abc import Sequence

from rowkey._databases.catalog import Catalog

MOST_STRAYS = 1000
_SMALLEST_GAP = 10_000


def may_be_stray(key: int, limit: int) -> bool:
    return key > limit // 2


def is_at_the_end(key: int, limit: int) -> bool:
    return limit - key < _SMALLEST_GAP


def highest_regular(catalog: Catalog, limit: int, coming: Sequence[int] = ()) -> int:
    """Of the table's keys and those that are `coming`. It is from 0 to `limit`."""
    highest = max([catalog.highest_key() or 0, *coming, 0])
    if not may_be_stray(highest, limit):
        return highest
    return highest_regular_of(catalog.highest_keys(MOST_STRAYS), limit, coming)


def highest_regular_of(rows: Sequence[int], limit: int, coming: Sequence[int] = ()) -> int:
    """`rows` are a table's highest keys, `MOST_STRAYS` of them if it has as many."""
    keys = sorted({key for key in (*rows, *coming) if 0 < key <= limit}, reverse=True)
    first = 0
    for at, key in enumerate(keys):
        if not may_be_stray(key, limit):
            break
        if at + 1 < len(keys):
            below = keys[at + 1]
        else:  # With nothing below them, several keys that have room to grow are a series.
            is_series = at > first and not is_at_the_end(keys[first], limit)
            below = key if is_series or len(rows) == MOST_STRAYS else 0
        # The nearer to the end a key is, the less it takes to be far from the next.
        if key - below > max((limit - key) // 2, _SMALLEST_GAP):
            first = at + 1
    return keys[first] if first < len(keys) else 0
