"""Columns of new keys."""

import pyarrow as pa

from rowkey._keys.kinds import KindLike, kind_of
from rowkey._runtime import checks
from rowkey.columns import _output as output

_MOST_ROWS = 2**32


def generate(
    kind: KindLike, count: int, *, text: bool = False, prefix: str | None = None
) -> pa.Array:
    """An array of `count` new keys, up to 2**32: signed int64 or 16 bytes, or their text.

    `kind` is a name, an id class, a sequence, a `Snowflake` or a `Comb`.

    Examples:
        >>> columns.generate(Allocator(MemoryStore()).sequence("rows"), 3).to_pylist()
        [1, 2, 3]
    """
    chosen = kind_of(kind, prefix)
    count = checks.integer("the number of rows", count, 0, _MOST_ROWS)
    return output.keys(count, chosen.type, chosen.source.batches(count), text)
