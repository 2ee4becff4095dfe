"""An endless iterator over one name's keys."""

from __future__ import annotations

from typing import Any, Protocol

from rowkey._allocation.holdings import Holdings
from rowkey._allocation.supply import Options, Supply
from rowkey._runtime import block, checks, native, snapshots
from rowkey._stores.protocol import Store

_SPENT = block.Block(0, 0, 0)


class Owner(Protocol):
    """What a sequence needs of its allocator."""

    store: Store

    def _holdings(self) -> Holdings: ...

    def counters(self) -> dict[str, int]: ...

    def advance(self, name: str, past: int) -> None: ...

    def sequence(self, name: str, *, block_size: int | None, start: int, bits: int) -> Sequence: ...


class Sequence(native.Ordinary):
    """An endless iterator over one counter's keys, for any thread or process.

    `Allocator.sequence` makes it.
    """

    def __init__(self, owner: Owner, name: str, options: Options) -> None:
        self._owner = owner
        self.name = name
        """Its counter's."""
        self._options = options
        self._block = _SPENT

    def __iter__(self) -> Sequence:
        return self

    def __next__(self) -> int:
        return self._draw()

    def _draw(self) -> int:
        key = self._in_hand()
        while key < 0:
            self._supply().refill()
            key = self._in_hand()
        return key

    def _poll(self) -> int:
        """A key in hand, or -1 in place of a wait. Only compiled code can call `_in_hand`."""
        return self._in_hand()

    def _in_hand(self) -> int:
        current = self._block
        key = current.take()
        while key < 0 or current.era != snapshots.era():
            following = self._supply().block_after(current)
            if following is None:
                return -1
            self._block = current = following
            key = current.take()
        if key == current.label:
            self._supply().prefetch()
        return key

    def reserve(self, count: int) -> range:
        """`count` consecutive keys, in one round trip."""
        count = checks.integer("the number of keys", count, 0, checks.INT64_MAX)
        supply = self._supply()
        return supply.reserve(count) if count else range(0)

    def _supply(self) -> Supply:
        return self._owner._holdings().supply(self.name, self._options)

    def __reduce__(self) -> tuple[object, ...]:
        return _reopen, (self._owner, self.name, self._options._asdict())

    def __repr__(self) -> str:
        return f"<Sequence {self.name!r} of {self._owner!r}>"


def _reopen(owner: Owner, name: str, options: dict[str, Any]) -> Sequence:
    return owner.sequence(name, **options)
