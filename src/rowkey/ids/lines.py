"""New keys as lines of text, in constant memory."""

from collections.abc import Iterator
from struct import unpack

from rowkey.ids.kinds import Kind


def lines(kind: Kind, count: int) -> Iterator[bytes | bytearray]:
    for rows, fill in kind.batches(count):
        packed = bytearray(rows * kind.width)
        fill(packed)
        if kind.format is None:
            yield b"%d\n" * rows % unpack(f"<{rows}q", packed)
        else:
            text = bytearray(rows * (len(kind.head) + kind.format.length + 1))
            kind.format.write_rows(packed, rows, text, kind.head, b"\n")
            yield text
