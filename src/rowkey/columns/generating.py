"""Columns of new keys."""

from typing import Any

from rowkey.columns import output
from rowkey.ids.kinds import KindLike, kind_of
from rowkey.runtime import checks

_MOST_ROWS = 2**32


def generate(kind: KindLike, count: int, *, text: bool = False, prefix: str | None = None) -> Any:
    """`count` new keys: signed int64 or 16 bytes, or their text.

    `kind` is a name, an id class, a sequence, a `Snowflake` or a `Comb`.
    """
    chosen = kind_of(kind, prefix)
    count = checks.integer("the number of rows", count, 0, _MOST_ROWS)
    return output.keys(count, chosen, chosen.batches(count), text)
