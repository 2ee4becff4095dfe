"""Notice that this process may be one of several copies, restored from one memory snapshot.

A restored machine's monotonic clock goes on from where it stopped, and its wall clock is stepped
to the present. So when the two have moved apart, a new *era* begins, and what was reserved in the
old one is dropped. An ordinary step of the clock looks the same, and costs only a gap.
"""

from rowkey._runtime import native

_SMALLEST_JUMP_MS = 500
_ONE_JUMP = 1 << 48  # Clear of the generation's bits.

_jumps = 0
_second = native.wall_second()
_offset_ms = native.wall_ms() - native.steady_ms()


def era() -> int:
    """A number that changes with the generation, and when the wall clock jumps."""
    if native.wall_second() != _second:  # The cheapest clock there is, and a jump changes it.
        _compare_clocks()
    return native.generation() + _jumps


def _compare_clocks() -> None:
    global _jumps, _second, _offset_ms
    second = native.wall_second()
    offset_ms = native.wall_ms() - native.steady_ms()
    if not -_SMALLEST_JUMP_MS < offset_ms - _offset_ms < _SMALLEST_JUMP_MS:
        _jumps += _ONE_JUMP  # First, so that no other caller sees the new clocks and the old era.
    _offset_ms = offset_ms
    _second = second
