"""UUIDs derived from a natural key: version 8, from SHA-256, as in RFC 9562's appendix B.2.

| hash | version 8 | hash | variant | hash |
|  48  |     4     |  12  |    2    |  62  |
"""

from uuid import UUID

from rowkey._codecs import framing
from rowkey._runtime import native

_VERSION_BITS, _VERSION_8 = 0xF000, 0x8000
_VARIANT_BITS, _VARIANT = 0xC000_0000_0000_0000, 0x8000_0000_0000_0000

needs_gil = not native.load_sha256()


def write_row(framed: native.Memory, start: int, size: int, out: native.Memory, at: int) -> int:
    """Write the UUID of some framed parts as a packed row."""
    digest = native.scratch(32)
    native.sha256(framed, start, size, digest)
    native.store64_big(out, at, native.load64_big(digest, 0) & ~_VERSION_BITS | _VERSION_8)
    native.store64_big(out, at + 8, native.load64_big(digest, 8) & ~_VARIANT_BITS | _VARIANT)
    return 0


def _derived(parts: tuple[object, ...]) -> UUID:
    framed, out = framing.frame(parts), native.scratch(16)
    write_row(native.memory(framed), 0, len(framed), out, 0)
    return native.new_uuid(native.load64_big(out, 0), native.load64_big(out, 8))


def derive_uuid(*parts: object) -> UUID:
    """A UUID of version 8 derived from a natural key, the same in every run.

    It is as `UnifiedId.derive`, with 122 bits that nobody can aim at a collision.

    Examples:
        >>> derive_uuid("shop-12", 41) == derive_uuid("shop-12", 41)
        True
    """
    return _derived(parts)
