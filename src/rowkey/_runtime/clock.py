"""The one wall clock that every generator reads."""

from __future__ import annotations

from rowkey._runtime import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_substitute: Callable[[], int] | None = None


def now_ms() -> int:
    return native.wall_ms() if _substitute is None else _substituted_ms()


def now_second() -> int:
    """Coarser than `now_ms`, and several times cheaper."""
    return native.wall_second() if _substitute is None else _substituted_ms() // 1000


def _substituted_ms() -> int:
    assert _substitute is not None
    return _substitute()


def substitute(read_ms: Callable[[], int] | None) -> Callable[[], int] | None:
    """Read another clock, or with `None` the real one. Returns the one before."""
    global _substitute
    before, _substitute = _substitute, read_ms
    return before
