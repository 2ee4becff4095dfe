"""A run of numbers that threads draw from without a lock, and that no child can draw from.

Allocated keys, a millisecond's counter and the offsets into buffered randomness are all blocks.
"""

from rowkey.runtime import native


class Block:
    """The numbers from `first` up to `end`. `label` is its owner's to use."""

    def __init__(self, first: int, end: int, label: int) -> None:
        self.cursor = native.Cursor(first)
        self.end = end
        self.label = label
        self.generation = native.generation()

    def take(self) -> int:
        """A number that no other caller gets, or -1 if none is left."""
        number = native.step(self.cursor)
        if number < self.end and self.generation == native.generation():
            return number
        return -1

    def close(self) -> range:
        """Take all that is left."""
        # `take` steps and then reads the end, so whoever steps after us sees this zero.
        end, self.end = self.end, 0
        first = native.step(self.cursor)
        return range(first, end) if self.generation == native.generation() else range(0)
