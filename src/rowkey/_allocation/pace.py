"""How large the next block is, and whether to fetch it ahead of time."""

from time import monotonic

_SMALLEST_BLOCK = 20
_LARGEST_BLOCK = {32: 1_000, 64: 10_000}
_QUICK = 1.0
_QUIET = 10.0
_BLOCKS_BEFORE_BUSY = 2


class Pace:
    """The time between two reservations is how long one block lasted."""

    __slots__ = ("_exact", "_largest", "_last_time", "_size", "_streak")

    def __init__(self, block_size: int | None, bits: int) -> None:
        self._exact = block_size is not None
        self._size = block_size or _SMALLEST_BLOCK
        self._largest = _LARGEST_BLOCK[bits]
        self._last_time = float("-inf")
        self._streak = 0

    def next_size(self) -> int:
        lasted = monotonic() - self._last_time
        if self._exact or _QUICK <= lasted < _QUIET:
            return self._size
        if lasted < _QUICK:
            return min(2 * self._size, self._largest)
        return max(int(self._size * _QUICK / lasted), _SMALLEST_BLOCK)

    def reserved(self, size: int) -> None:
        now = monotonic()
        self._streak = self._streak + 1 if now - self._last_time < _QUIET else 0
        self._size, self._last_time = size, now

    def is_busy(self) -> bool:
        # Whoever asks for tiny blocks wants small gaps, and they would not outlast a round trip.
        return (
            self._streak >= _BLOCKS_BEFORE_BUSY
            and self._size >= _SMALLEST_BLOCK
            and monotonic() - self._last_time < _QUIET
        )
