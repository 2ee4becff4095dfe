"""What the ORM integrations share: the counters of an application's database, and storage."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias

from rowkey.allocation.allocator import Allocator
from rowkey.allocation.asynchronous import AsyncAllocator, AsyncSequence
from rowkey.allocation.sequence import Sequence
from rowkey.errors import InvalidValueError
from rowkey.ids import uuids
from rowkey.ids.kinds import Kind, parse_integer
from rowkey.ids.snowflake import Snowflake
from rowkey.runtime import checks
from rowkey.runtime.fork import PerProcess
from rowkey.stores.memory import MemoryStore

Source: TypeAlias = Allocator | AsyncAllocator | Sequence | AsyncSequence | Snowflake
Wait: TypeAlias = Callable[[Callable[[], Any]], Any]
"""Runs a job that blocks, and returns its result: under asyncio, in another thread."""


def has_uuid_type(kind: Kind, database: str) -> bool:
    """Whether that database's own UUID type keeps this kind's order. Else it takes 16 bytes.

    MariaDB's reorders the bytes by the UUID's version, and by the server's.
    """
    return database == "postgresql" or (database == "mssql" and kind.name == "sqlserver-comb")


def writer(kind: Kind, as_bytes: bool) -> Callable[[Any], Any]:
    """From an id, its text or `None` to what the driver takes."""
    parse, to_stored, to_bytes = kind.parse, kind.to_stored, uuids.to_bytes
    if as_bytes:
        return lambda value: None if value is None else to_bytes(to_stored(parse(value)))
    return lambda value: None if value is None else to_stored(parse(value))


def reader(kind: Kind, as_bytes: bool) -> Callable[[Any], Any]:
    from_stored, from_bytes = kind.from_stored, uuids.from_bytes
    if as_bytes:
        return lambda value: None if value is None else from_stored(from_bytes(value))
    return lambda value: None if value is None else from_stored(value)


class Counted(NamedTuple):
    """What a model says of a column whose keys come from a counter."""

    snowflake: bool
    source: Allocator | Sequence | Snowflake | None
    bits: int

    @classmethod
    def checked(cls, snowflake: bool, source: Source | None, bits: int = 64) -> Counted:
        plain = source.sync if isinstance(source, AsyncAllocator | AsyncSequence) else source
        own = Snowflake if snowflake else Sequence
        if not (plain is None or isinstance(plain, Allocator | own)):
            raise checks.wrong_type("allocator", f"an Allocator or a {own.__name__}", source)
        if bits not in (32, 64):
            raise InvalidValueError(f"bits must be 32 or 64, not {checks.quote(bits)}")
        return cls(snowflake, plain, bits)


class AllocatedKeys:
    """One column's keys in one database."""

    def __init__(self, sequence: Sequence, wait: Wait) -> None:
        self._sequence = sequence
        self._wait = wait
        self._behind_us = 0

    def many(self, count: int) -> list[int]:
        keys: list[int] = []
        while len(keys) < count:
            if (key := self._sequence.poll()) >= 0:
                keys.append(key)
                self._behind_us = key
            else:
                self._wait(partial(self._sequence.supply().refill, count - len(keys)))
        return keys

    def skip_past(self, key: int | None) -> None:
        """Take note of a key that is, or will be, in the table."""
        if key is not None and key > self._behind_us:
            self._wait(lambda: self._sequence.supply().skip_past(key))
            self._behind_us = key

    def advance(self, past: int) -> None:
        self._wait(lambda: self._sequence.allocator.advance(self._sequence.name, max(past, 0)))


class SnowflakeKeys:
    def __init__(self, flakes: Snowflake, wait: Wait) -> None:
        self._flakes = flakes
        self._wait = wait

    def many(self, count: int) -> list[int]:
        keys: list[int] = []
        while len(keys) < count and (key := self._flakes.poll()) >= 0:
            keys.append(key)
        if len(keys) < count:
            keys += self._wait(partial(self._flakes.many, count - len(keys)))
        return keys

    def skip_past(self, key: int | None) -> None:
        """Their order comes from the clock, so there is no counter to move."""

    advance = skip_past


ColumnKeys: TypeAlias = AllocatedKeys | SnowflakeKeys


class Access(Protocol):
    """One column, as seen on the application's connection."""

    wait: Wait

    def open_allocator(self) -> Allocator:
        """For the counters of that connection's database."""

    def highest_key(self) -> int | None: ...


def wait_here(job: Callable[[], Any]) -> Any:
    return job()


class DatabaseKeys:
    """One database's columns, in one process. Two databases never share one of these."""

    def __init__(self) -> None:
        self._made: dict[object, Any] = {}

    def known(self, name: str, counted: Counted) -> ColumnKeys | None:
        return self._made.get((name, counted))

    def open(self, name: str, counted: Counted, access: Access) -> ColumnKeys:
        keys: ColumnKeys = self._once((name, counted), partial(self._open, name, counted, access))
        return keys

    def _open(self, name: str, counted: Counted, access: Access) -> ColumnKeys:
        source: Any = counted.source or self._once("allocator", access.open_allocator)
        if counted.snowflake:
            if isinstance(source, Allocator):  # All tables share it, and so one worker number.
                source = self._once(source, partial(Snowflake, source))
            return SnowflakeKeys(source, access.wait)
        if isinstance(source, Allocator):
            source = source.named(name) if counted.bits == 64 else source.sequence(name, bits=32)
        keys = AllocatedKeys(source, access.wait)
        keys.skip_past(access.highest_key())
        return keys

    def _once(self, key: object, make: Callable[[], Any]) -> Any:
        return self._made.get(key) or self._made.setdefault(key, make())


def highest(values: list[Any]) -> int | None:
    """Of the explicit keys among a column's values, which may also be None or SQL expressions."""
    top = None
    for value in values:
        if isinstance(value, (int, str)):
            key = parse_integer(value)
            top = key if top is None or key > top else top
    return top


def counter_name(table: str, column: str, is_primary_key: bool) -> str:
    return table if is_primary_key else f"{table}.{column}"


_shared_memories: PerProcess[dict[str, Allocator]] = PerProcess(dict)


def sqlite_allocator(file: str, location: str) -> Allocator:
    """`file` is as SQLite reports it, and `location` as the application gave it.

    In the application's own file, our connection would be locked out by its transaction.
    """
    if file and "vfs=memdb" not in location:
        return Allocator(Path(f"{file}-keys"))
    private = Allocator(MemoryStore())
    is_shared = "cache=shared" in location or "vfs=memdb" in location
    return _shared_memories.get().setdefault(location, private) if is_shared else private
