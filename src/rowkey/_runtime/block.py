"""A run of numbers that threads draw from without a lock, and that no child can draw from.

Allocated keys, a millisecond's counter and the offsets into buffered randomness are all blocks.
Each change to one is a single atomic step, so a signal handler may use it at any moment.
"""

from __future__ import annotations

from rowkey._runtime import native


class Block:
    """The numbers from `first` up to `end`. `label` and `era` are its owner's to use."""

    def __init__(self, first: int, end: int, label: int, era: int = 0) -> None:
        self.cursor = native.Cursor(first)
        self.end = self.full_end = end
        self.label = label
        self.era = era
        self.generation = native.generation()
        # Of racing callers of `setdefault`, the first one decides for all.
        self.rests: dict[None, range] = {}
        self.successors: dict[None, Block] = {}

    def take(self) -> int:
        """A number that no other caller gets, or -1 if none is left."""
        number = native.step(self.cursor)
        if number < self.end and self.generation == native.generation():
            return number
        return -1

    def left(self) -> int:
        """About how many numbers are left."""
        position = native.position(self.cursor)
        return self.end - position if position < self.end else 0

    def close(self) -> range:
        """End the drawing, and return what was left. Every caller is told the same range."""
        self.end = 0  # `take` steps and then reads the end, so whoever steps after us sees this.
        rest = self.rests.setdefault(None, range(native.step(self.cursor), self.full_end))
        return rest if self.generation == native.generation() else range(0)

    def hand_over(self, successor: Block) -> bool:
        """Name the block that follows this one. False if another caller was first."""
        return self.successors.setdefault(None, successor) is successor

    def latest(self) -> Block:
        """The last of its successors, or itself."""
        found = self
        while found.successors:
            found = found.successors[None]
        return found
