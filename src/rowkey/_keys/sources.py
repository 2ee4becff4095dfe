"""Where new keys come from."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Generic, NoReturn, Protocol, TypeVar

from rowkey._keys.types import INTEGER, Key, KeyType
from rowkey._runtime import batches
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    from rowkey._allocation.sequence import Sequence
    from rowkey._ids.snowflake.generator import Snowflake

Result = TypeVar("Result")


class Wait(Protocol):
    """Runs a job that blocks, and returns its result: under asyncio, in another thread."""

    def __call__(self, job: Callable[[], Result], /) -> Result: ...


def wait_here(job: Callable[[], Result]) -> Result:
    return job()


class KeySource(Generic[Key]):
    """Makes keys of one `type`. As it is, it stands for a source that still needs its store."""

    needs_store = True

    def __init__(self, key_type: KeyType[Key]) -> None:
        self.type = key_type

    def many(self, count: int) -> list[Key]:
        self._refuse()

    def batches(self, count: int) -> Iterator[batches.Batch]:
        """The same keys in their stored form, packed into buffers."""
        self._refuse()

    def skip_past(self, keys: list[int]) -> None:
        """Take note of keys that are, or will be, in the table. Only a counter has to."""

    def stay_above(self, highest_keys: Callable[[int], list[int]]) -> None:
        """As `skip_past`, in the round trip of the next `batches`. The call gives that many."""

    def _refuse(self) -> NoReturn:
        raise InvalidValueError(
            "Snowflakes need a store for their worker numbers: pass Snowflake(Allocator(url))"
        )


class Generated(KeySource[Key]):
    """Keys that are made from the clock and random bits, in any process at any time."""

    needs_store = False

    def __init__(
        self,
        key_type: KeyType[Key],
        new: Callable[[], Key],
        in_batches: Callable[[int], Iterator[batches.Batch]],
    ) -> None:
        super().__init__(key_type)
        self.new = new
        self._in_batches = in_batches

    def many(self, count: int) -> list[Key]:
        new = self.new
        return [new() for _ in range(count)]

    def batches(self, count: int) -> Iterator[batches.Batch]:
        return self._in_batches(count)


class AllocatedKeys(KeySource[int]):
    """The keys of an allocator's sequence."""

    needs_store = False

    def __init__(self, sequence: Sequence, wait: Wait = wait_here) -> None:
        super().__init__(INTEGER)
        self._sequence = sequence
        self._wait = wait
        self._behind_us = 0

    def many(self, count: int) -> list[int]:
        keys: list[int] = []
        while len(keys) < count:
            if (key := self._sequence._poll()) >= 0:
                keys.append(key)
                self._behind_us = key
            else:
                self._wait(partial(self._sequence._supply().refill, count - len(keys)))
        return keys

    def batches(self, count: int) -> Iterator[batches.Batch]:
        return batches.of_integers(self._sequence.reserve(count))

    def skip_past(self, keys: list[int]) -> None:
        if (key := max(keys)) > self._behind_us:
            self._wait(lambda: self._sequence._supply().skip_past(key))
            self._behind_us = key

    def stay_above(self, highest_keys: Callable[[int], list[int]]) -> None:
        from rowkey._allocation import strays

        limit = self._sequence._options.highest_key
        top = strays.highest_regular_of(highest_keys(strays.MOST_STRAYS), limit)
        self._sequence._supply().raise_floor(top)

    def advance(self, past: int) -> None:
        """As `skip_past`, but it drops all keys in hand, and always reaches the store."""
        sequence = self._sequence
        self._wait(lambda: sequence._owner.advance(sequence.name, max(past, 0)))

    def advance_past_all_seen(self) -> None:
        """After the counter has gone back."""
        self.advance(self._sequence._supply().counter.highest_seen)


class SnowflakeKeys(KeySource[int]):
    """The ids of a `Snowflake`."""

    needs_store = False

    def __init__(self, flakes: Snowflake, wait: Wait = wait_here) -> None:
        super().__init__(INTEGER)
        self._flakes = flakes
        self._wait = wait

    def many(self, count: int) -> list[int]:
        keys: list[int] = []
        while len(keys) < count and (key := self._flakes.poll()) >= 0:
            keys.append(key)
        if len(keys) < count:
            keys += self._wait(partial(self._flakes.many, count - len(keys)))
        return keys

    def batches(self, count: int) -> Iterator[batches.Batch]:
        return self._flakes._batches(count)
