"""UUIDs derived from a natural key: version 8, from SHA-256, as in RFC 9562's appendix B.2.

| hash | version 8 | hash | variant | hash |
|  48  |     4     |  12  |    2    |  62  |
"""

from __future__ import annotations

from hashlib import sha256
from typing import TYPE_CHECKING
from uuid import UUID

from rowkey._codecs import framing
from rowkey._runtime import native

if TYPE_CHECKING:
    from typing_extensions import Buffer

_VERSION_BITS, _VERSION_8 = 0xF000, 0x8000
_VARIANT_BITS, _VARIANT = 0xC000_0000_0000_0000, 0x8000_0000_0000_0000

_sha256 = sha256


def words_of_framed(framed: Buffer) -> tuple[int, int]:
    digest = _sha256(framed).digest()
    memory = native.memory(digest)
    return (
        native.load64_big(memory, 0) & ~_VERSION_BITS | _VERSION_8,
        native.load64_big(memory, 8) & ~_VARIANT_BITS | _VARIANT,
    )


def derive_uuid(*parts: object) -> UUID:
    """A UUID of version 8 derived from a natural key, the same in every run.

    It is as `UnifiedId.derive`, with 122 bits that nobody can aim at a collision.

    Examples:
        >>> derive_uuid("shop-12", 41) == derive_uuid("shop-12", 41)
        True
    """
    high, low = words_of_framed(framing.frame(parts))
    return native.new_uuid(high, low)
