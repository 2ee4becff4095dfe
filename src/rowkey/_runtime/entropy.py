"""The one source of random bits: the OS, and OpenSSL's generator once demand is high.

Nothing outlives the second or the process that it was drawn in, so that restored snapshots and
forked children share neither buffered bits nor the generator's state.
"""

from __future__ import annotations

import os

from rowkey._runtime import block, native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

_FEWEST_WORDS = 16
_MOST_WORDS = 4096
# OpenSSL is over ten times as fast, but importing it costs as much as megabytes from the OS.
_BYTES_BEFORE_OPENSSL = 256 * 1024
_SEED_BYTES = 48

_substitute: Callable[[int], bytes] | None = None
_openssl: ModuleType | None = None
_is_loading = False
_bytes_drawn = 0
_seeded = (0, 0)


class _Pool(block.Block):
    """Random words, valid in the second that the label names."""

    def __init__(self, words: int) -> None:
        block.Block.__init__(self, 0, words, native.wall_second())
        self.owner = fresh(8 * words)
        self.memory = native.memory(self.owner)


def fresh(size: int) -> bytes:
    """Random bytes, for a bulk job."""
    global _bytes_drawn, _seeded
    if _substitute is not None:
        return _substitute(size)
    if _openssl is None:
        _bytes_drawn += size
        if _bytes_drawn < _BYTES_BEFORE_OPENSSL or not _load_openssl():
            return os.urandom(size)
    assert _openssl is not None
    now = (native.generation(), native.wall_second())
    if _seeded != now:
        _openssl.RAND_add(os.urandom(_SEED_BYTES), _SEED_BYTES)
        _seeded = now
    return _openssl.RAND_bytes(size)  # type: ignore[no-any-return]


def _load_openssl() -> bool:
    """False if it cannot be had now, as when this call interrupted its import."""
    global _is_loading, _openssl
    if _is_loading:
        return False
    try:
        _is_loading = True
        import ssl
    except ImportError:
        return False
    finally:
        _is_loading = False
    if hasattr(ssl, "RAND_add") and hasattr(ssl, "RAND_bytes"):
        _openssl = ssl
    return _openssl is not None


def word() -> int:
    """64 random bits."""
    pool = _pool
    position = pool.take()
    if position < 0 or (pool.label != native.wall_second() and _substitute is None):
        return _word_from_new_pool()
    return native.load64(pool.memory, 8 * position)


def _word_from_new_pool() -> int:
    global _pool
    # A substitute's stream must be cut at the same places whatever the real time is.
    busy = _substitute is not None or _pool.label == native.wall_second()
    pool = _Pool(min(2 * _pool.end + _FEWEST_WORDS, _MOST_WORDS) if busy else _FEWEST_WORDS)
    position = pool.take()
    _pool = pool
    return native.load64(pool.memory, 8 * position) if position >= 0 else word()


def is_substituted() -> bool:
    return _substitute is not None


def substitute(source: Callable[[int], bytes] | None) -> Callable[[int], bytes] | None:
    """Draw from another source, or with `None` the real one. Returns the one before."""
    global _substitute, _pool
    before, _substitute = _substitute, source
    _pool = _Pool(0)
    return before


_pool = _Pool(0)
