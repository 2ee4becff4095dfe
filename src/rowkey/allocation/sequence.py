"""An endless iterator over one name's keys."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rowkey.allocation.supply import Options, Supply
from rowkey.runtime import block, checks, native, snapshots

if TYPE_CHECKING:
    from rowkey.allocation.allocator import Allocator

_SPENT = block.Block(0, 0, 0)


class Sequence(native.Ordinary):
    """Made by `Allocator.sequence`. `next(sequence)` is a key, from any thread or process."""

    def __init__(self, allocator: Allocator, name: str, options: Options) -> None:
        self.allocator = allocator
        self.name = name
        self.options = options
        self._block = _SPENT

    def __iter__(self) -> Sequence:
        return self

    def __next__(self) -> int:
        return self._draw()

    def _draw(self) -> int:
        key = self._in_hand()
        while key < 0:
            self.supply().refill()
            key = self._in_hand()
        return key

    def poll(self) -> int:
        """A key in hand, or -1 in place of waiting for the store."""
        return self._in_hand()

    def _in_hand(self) -> int:
        current = self._block
        key = current.take()
        while key < 0 or current.era != snapshots.era():
            following = self.supply().block_after(current)
            if following is None:
                return -1
            self._block = current = following
            key = current.take()
        if key == current.label:
            self.supply().prefetch()
        return key

    def reserve(self, count: int) -> range:
        """`count` consecutive keys, in one round trip."""
        count = checks.integer("the number of keys", count, 0, checks.INT64_MAX)
        supply = self.supply()
        return supply.reserve(count) if count else range(0)

    def supply(self) -> Supply:
        return self.allocator.holdings().supply(self.name, self.options)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self.allocator, self.name, self.options._asdict())

    def __repr__(self) -> str:
        return f"<Sequence {self.name!r} of {self.allocator!r}>"


def _reopen(allocator: Allocator, name: str, options: dict[str, Any]) -> Sequence:
    return allocator.sequence(name, **options)
