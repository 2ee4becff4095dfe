"""UUIDs derived from a natural key: version 8, from SHA-256, as in RFC 9562's appendix B.2.

| hash | version 8 | hash | variant | hash |
|  48  |     4     |  12  |    2    |  62  |
"""

from hashlib import sha256
from typing import Any
from uuid import UUID

from rowkey.codecs import framing
from rowkey.runtime import native

_VERSION_BITS, _VERSION_8 = 0xF000, 0x8000
_VARIANT_BITS, _VARIANT = 0xC000_0000_0000_0000, 0x8000_0000_0000_0000

_sha256 = sha256


def words_of_framed(framed: Any) -> tuple[int, int]:
    digest = _sha256(framed).digest()
    memory = native.memory(digest)
    return (
        native.load64_big(memory, 0) & ~_VERSION_BITS | _VERSION_8,
        native.load64_big(memory, 8) & ~_VARIANT_BITS | _VARIANT,
    )


def derive_uuid(*parts: object) -> UUID:
    """As `UnifiedId.derive`, with 122 bits that nobody can aim at a collision."""
    high, low = words_of_framed(framing.frame(parts))
    return native.new_uuid(high, low)
