"""New keys as lines of text, in constant memory."""

from collections.abc import Iterator
from struct import unpack
from typing import Any

from rowkey._keys.sources import KeySource


def lines(source: KeySource[Any], count: int) -> Iterator[bytes | bytearray]:
    key_type = source.type
    for rows, fill in source.batches(count):
        packed = bytearray(rows * key_type.width)
        fill(packed)
        if key_type.format is None:
            yield b"%d\n" * rows % unpack(f"<{rows}q", packed)
        else:
            text = bytearray(rows * (len(key_type.head) + key_type.format.length + 1))
            key_type.format.write_rows(packed, rows, text, key_type.head, b"\n")
            yield text
