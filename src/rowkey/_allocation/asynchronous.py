# Built-in methods would not show `inspect` and `mock` that they are coroutines.
# cython: binding=True, embedsignature=False
"""The allocator for asyncio. It shares the block logic, and waits for the store in threads."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Self, TypeVar, Unpack
from weakref import WeakValueDictionary

from rowkey._allocation import allocator as allocators
from rowkey._allocation import sequence as sequences
from rowkey._runtime import checks, native
from rowkey._runtime.turnstile import SharedFailure
from rowkey._stores.location import Location
from rowkey._stores.sql import TableOptions
from rowkey.errors import ClosedError

Result = TypeVar("Result")


class _Queue:
    """The tasks of one loop that wait for one sequence. Only the first wakes at a refill."""

    def __init__(self) -> None:
        import asyncio

        self.lock = asyncio.Lock()
        self.failure = SharedFailure()


_queues: WeakValueDictionary[tuple[object, object], _Queue] = WeakValueDictionary()


async def _wait_for_key(sequence: sequences.Sequence) -> int:
    import asyncio

    queue = _queues.setdefault((asyncio.get_running_loop(), sequence), _Queue())
    on_arrival = queue.failure.latest
    async with queue.lock:
        while (key := sequence._poll()) < 0:
            with queue.failure.shared_since(on_arrival):
                # If this task is cancelled, the block still arrives and serves the next one.
                await asyncio.wrap_future(sequence._supply().refill_soon())
        return key


class AsyncSequence(native.Ordinary):
    """A `Sequence` for asyncio: `await anext(sequence)` is a key. `sync` is the one beneath."""

    def __init__(self, sequence: sequences.Sequence) -> None:
        if not isinstance(sequence, sequences.Sequence):
            raise checks.wrong_type("the sequence", "a Sequence", sequence)
        self.sync = self._sequence = sequence

    def __aiter__(self) -> AsyncSequence:
        return self

    async def __anext__(self) -> int:
        key = self._sequence._in_hand()
        return key if key >= 0 else await _wait_for_key(self._sequence)

    def __reduce__(self) -> tuple[object, ...]:
        return AsyncSequence, (self.sync,)


class AsyncAllocator(native.Ordinary):
    """`Allocator`, with methods that never block the event loop. `sync` is the one beneath.

    Examples:
        >>> async def first_key():
        ...     async with AsyncAllocator(MemoryStore()) as keys:
        ...         return await keys.next("orders")
        >>> asyncio.run(first_key())
        1
    """

    def __init__(
        self, location: Location | allocators.Allocator, **options: Unpack[TableOptions]
    ) -> None:
        if options or not isinstance(location, allocators.Allocator):
            location = allocators.Allocator(location, **options)  # type: ignore[arg-type]
        self.sync = self._allocator = location

    async def next(self, name: str) -> int:
        """The next key of that name's sequence."""
        key = self._allocator._find(name)._in_hand()
        return key if key >= 0 else await _wait_for_key(self._allocator._find(name))

    def sequence(
        self, name: str, *, block_size: int | None = None, start: int = 1, bits: int = 64
    ) -> AsyncSequence:
        """The one sequence of that name, with the options of `Allocator.sequence`."""
        return AsyncSequence(
            self.sync.sequence(name, block_size=block_size, start=start, bits=bits)
        )

    async def reserve(self, name: str, count: int) -> range:
        """`count` consecutive keys, in one round trip."""
        return await self._in_thread(partial(self.sync.reserve, name, count))

    async def advance(self, name: str, past: int) -> None:
        """Make later blocks start above `past`, and drop the block that we hold."""
        await self._in_thread(partial(self.sync.advance, name, past))

    async def counters(self) -> dict[str, int]:
        """The highest key reserved so far, for each name in the store."""
        return await self._in_thread(self.sync.counters)

    async def initialize(self) -> None:
        """Make the counter table now."""
        await self._in_thread(self.sync.initialize)

    async def close(self) -> None:
        """Give unused keys back where nobody has reserved since, and refuse further calls."""
        with suppress(ClosedError):
            await self._in_thread(self.sync.close)

    async def _in_thread(self, job: Callable[[], Result]) -> Result:
        import asyncio

        return await asyncio.wrap_future(self.sync._holdings().workers.submit(job))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def __reduce__(self) -> tuple[object, ...]:
        return AsyncAllocator, (self.sync,)

    def __repr__(self) -> str:
        return f"Async{self.sync!r}"
