"""FNV-1a and XXH64 over the bytes from `start` up to `end`, and the keyed SipHash."""

from rowkey._runtime import native

_FNV_OFFSET = 0xCBF29CE484222325
_FNV_PRIME = 0x100000001B3

_PRIME1 = 0x9E3779B185EBCA87
_PRIME2 = 0xC2B2AE3D27D4EB4F
_PRIME3 = 0x165667B19E3779F9
_PRIME4 = 0x85EBCA77C2B2AE63
_PRIME5 = 0x27D4EB2F165667C5

# "somepseudorandomlygeneratedbytes"
_SIP1, _SIP2 = 0x736F6D6570736575, 0x646F72616E646F6D
_SIP3, _SIP4 = 0x6C7967656E657261, 0x7465646279746573


def fnv1a(data: native.Memory, start: int, end: int) -> int:
    state = _FNV_OFFSET
    for at in range(start, end):
        state = (state ^ data[at]) * _FNV_PRIME & native.MASK64
    return state


def xxh64(data: native.Memory, start: int, end: int) -> int:
    """With seed 0."""
    at, state = start, _PRIME5
    if end - start >= 32:
        a, b = _PRIME1 + _PRIME2 & native.MASK64, _PRIME2
        c, d = 0, 0 - _PRIME1 & native.MASK64
        while end - at >= 32:
            a = _round(a, native.load64(data, at))
            b = _round(b, native.load64(data, at + 8))
            c = _round(c, native.load64(data, at + 16))
            d = _round(d, native.load64(data, at + 24))
            at += 32
        state = _rotate(a, 1) + _rotate(b, 7) + _rotate(c, 12) + _rotate(d, 18)
        state = _merge(_merge(_merge(_merge(state, a), b), c), d)
    state += end - start
    while end - at >= 8:
        state = _rotate(state ^ _round(0, native.load64(data, at)), 27) * _PRIME1 + _PRIME4
        at += 8
    if end - at >= 4:
        state = _rotate(state ^ native.load32(data, at) * _PRIME1, 23) * _PRIME2 + _PRIME3
        at += 4
    while at < end:
        state = _rotate(state ^ data[at] * _PRIME5, 11) * _PRIME1
        at += 1
    state &= native.MASK64
    state = (state ^ state >> 33) * _PRIME2 & native.MASK64
    state = (state ^ state >> 29) * _PRIME3 & native.MASK64
    return state ^ state >> 32


def _rotate(word: int, bits: int) -> int:
    word &= native.MASK64
    return (word << bits | word >> (64 - bits)) & native.MASK64


def _round(state: int, word: int) -> int:
    return _rotate(state + word * _PRIME2, 31) * _PRIME1 & native.MASK64


def _merge(state: int, lane: int) -> int:
    return (state ^ _round(0, lane)) * _PRIME1 + _PRIME4 & native.MASK64


def siphash(key: native.Memory, data: native.Memory, size: int) -> int:
    """SipHash-2-4 (IACR ePrint 2012/351), with a key of 16 bytes."""
    k0, k1 = native.load64(key, 0), native.load64(key, 8)
    a, b, c, d = k0 ^ _SIP1, k1 ^ _SIP2, k0 ^ _SIP3, k1 ^ _SIP4
    for at in range(0, size + 1, 8):
        word = native.load64(data, at) if size - at >= 8 else _last_word(data, at, size)
        a, b, c, d = _sip_rounds(2, a, b, c, d ^ word)
        a ^= word
    a, b, c, d = _sip_rounds(4, a, b, c ^ 0xFF, d)
    return a ^ b ^ c ^ d


def _last_word(data: native.Memory, start: int, size: int) -> int:
    word = size & 0xFF
    word <<= 56
    for at in range(start, size):
        byte = data[at]
        word |= byte << 8 * (at - start)
    return word


def _sip_rounds(count: int, a: int, b: int, c: int, d: int) -> tuple[int, int, int, int]:
    for _ in range(count):
        a, c = a + b & native.MASK64, c + d & native.MASK64
        b, d = _rotate(b, 13) ^ a, _rotate(d, 16) ^ c
        a, c = _rotate(a, 32) + d & native.MASK64, c + b & native.MASK64
        b, d = _rotate(b, 17) ^ c, _rotate(d, 21) ^ a
        c = _rotate(c, 32)
    return a, b, c, d
