"""What an allocator needs of the place that keeps its counters."""

from typing import Protocol, runtime_checkable


@runtime_checkable
class Store(Protocol):
    """Named 64-bit counters, each holding the highest key reserved so far.

    Methods are called from any thread, and raise `StoreError` within a bounded time.
    """

    def reserve(self, name: str, count: int, floor: int) -> int:
        """Atomically set the counter to `max(counter, floor) + count`, and return it.

        The caller owns the last `count` values, so return only after a durable commit. A new
        counter is 0. Raise `ExhaustedError` if the sum would pass 2**63 - 1.
        """

    def give_back(self, name: str, expected: int, lowered: int) -> bool:
        """Set the counter to `lowered` if it still is `expected`, and say whether it was.

        Try once only: by a second try, the same value may end another process's block.
        """

    def counters(self) -> dict[str, int]:
        """Every counter, by name."""

    def initialize(self) -> None:
        """Make the table, if there is none."""

    def now_ms(self) -> int:
        """The store's clock, in milliseconds since 1970."""

    def close(self) -> None:
        """Close idle connections. A later call may open new ones."""
