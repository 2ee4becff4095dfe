"""Speck64/128 (IACR ePrint 2013/404). A block is the paper's word x above its word y."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rowkey._runtime import native

if TYPE_CHECKING:
    from typing_extensions import Buffer

_ROUNDS = 27


class Speck:
    """`key` is the paper's words k0, l0, l1 and l2, each in little-endian order."""

    def __init__(self, key: bytes) -> None:
        self.owner = bytearray(4 * _ROUNDS)
        self.round_keys = native.memory(self.owner)
        round_key, *pending = (native.load32(native.memory(key), at) for at in range(0, 16, 4))
        for number in range(_ROUNDS):
            native.store32(self.round_keys, 4 * number, round_key)
            word, round_key = _round(pending.pop(0), round_key, number)
            pending.append(word)

    def encrypt(self, block: int) -> int:
        x, y = block >> 32, block & native.MASK32
        for number in range(_ROUNDS):
            x, y = _round(x, y, native.load32(self.round_keys, 4 * number))
        block = x
        return block << 32 | y

    def decrypt(self, block: int) -> int:
        x, y = block >> 32, block & native.MASK32
        for number in range(_ROUNDS - 1, -1, -1):
            x, y = _undo_round(x, y, native.load32(self.round_keys, 4 * number))
        block = x
        return block << 32 | y

    def apply_rows(self, rows: Buffer, count: int, out: Buffer, encrypt: bool) -> None:
        source, target = native.memory(rows), native.memory(out)
        gil = native.release_gil()
        for row in range(count):
            block = native.load64(source, 8 * row)
            native.store64(target, 8 * row, self.encrypt(block) if encrypt else self.decrypt(block))
        native.regain_gil(gil)


def _round(x: int, y: int, key: int) -> tuple[int, int]:
    x = ((x >> 8 | x << 24) + y & native.MASK32) ^ key
    return x, ((y << 3 | y >> 29) & native.MASK32) ^ x


def _undo_round(x: int, y: int, key: int) -> tuple[int, int]:
    y ^= x
    y = (y >> 3 | y << 29) & native.MASK32
    x = (x ^ key) - y & native.MASK32
    return (x << 8 | x >> 24) & native.MASK32, y
