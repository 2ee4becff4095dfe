"""One named counter in a store, as one process has seen it."""

from copy import copy
from typing import NamedTuple

from rowkey._runtime import checks, log, snapshots
from rowkey._runtime.reentry import Guard
from rowkey._runtime.turnstile import Turnstile
from rowkey._stores.protocol import Store
from rowkey._stores.sql import SqlStore
from rowkey.errors import CounterWentBackError, ExhaustedError, InvalidValueError, RowkeyError

_NEARLY_FULL = 0.8
_LONGEST_NAME = 255


def checked_name(name: object) -> str:
    if not isinstance(name, str):
        raise checks.wrong_type("a counter's name", "text", name)
    size = len(checks.utf8("the counter's name", name))
    if not 0 < size <= _LONGEST_NAME or "\0" in name or name != name.strip():
        raise InvalidValueError(
            f"a counter's name must be 1 to {_LONGEST_NAME} bytes of UTF-8, with no NUL and no "
            f"surrounding spaces, not {checks.quote(name)}"
        )
    return str.__str__(name)


class CounterStats(NamedTuple):
    """What this process has done with one counter."""

    store: str
    """Where the counter is, with no password."""
    name: str
    refills: int
    """Reservations made."""
    waits: int
    """Times that a caller found no key in hand, and waited for the store."""
    errors: int
    """Reservations that failed, after any retries."""
    in_hand: int
    """Keys that can be drawn without the store."""
    room: int | None
    """Keys that the counter had left at the last reservation, or `None` before the first."""


class Counter:
    """Reserves keys, and checks that the store has kept the earlier reservations.

    Call the methods that reach the store through `turnstile`. Other names do not wait.
    """

    __slots__ = (
        "_highest_key",
        "_room",
        "_store",
        "_went_back",
        "errors",
        "highest_seen",
        "name",
        "refills",
        "turnstile",
        "unreported",
        "waits",
    )

    def __init__(self, store: Store, name: str, guard: Guard) -> None:
        self.name = name
        self.turnstile = Turnstile(guard)
        self.refills = self.waits = self.errors = 0
        self.unreported: CounterWentBackError | None = None
        """What a refill in the background found, for the next caller."""
        self._store = store
        self._highest_key = checks.INT64_MAX
        self.highest_seen = 0
        self._room: int | None = None
        self._went_back = False

    def reserve(self, count: int, floor: int, highest_key: int, *, exactly: bool) -> range:
        """Keys above `floor`. Unless `exactly`, the last block may be short."""
        if self.unreported is not None:
            unreported, self.unreported = self.unreported, None
            raise copy(unreported)
        try:
            while True:
                era = snapshots.era()
                keys = self._reserve(count, floor, highest_key, exactly)
                if era == snapshots.era():  # Else a copy of this process has the same answer.
                    return keys
        except RowkeyError:
            self.errors += 1
            raise

    def _reserve(self, count: int, floor: int, highest_key: int, exactly: bool) -> range:
        if highest_key < self._highest_key:
            self._highest_key = highest_key
            if isinstance(self._store, SqlStore):
                self._store._declare_32_bits(self.name)
        room = highest_key - max(floor, self.highest_seen)
        if room < (count if exactly else 1):
            raise self._exhausted(highest_key)
        count = min(count, room)
        if self._went_back:
            # Reserving again and again would carry it past our mark, and hide the fault.
            self._require_no_loss(self._store.counters().get(self.name, 0))
        top = self._store.reserve(self.name, count, floor)
        self._require_no_loss(top - count)
        self.refills += 1
        self._saw(top)
        keys = range(top - count + 1, min(top, highest_key) + 1)
        if len(keys) < (count if exactly else 1):
            raise self._exhausted(highest_key)
        return keys

    def advance(self, past: int) -> None:
        # By one at least, so that a give-back that is under way elsewhere fails.
        top = self._store.reserve(self.name, 1, max(past - 1, 0))
        self.unreported = None
        self._saw(max(self.highest_seen, top))

    def has_passed(self, key: int) -> bool:
        return key <= self.highest_seen

    def give_back(self, unused: range) -> None:
        if unused and unused[-1] == self.highest_seen and not self._went_back:
            # Whoever reserved before us may now lower the counter further.
            self.highest_seen = 0
            self._store.give_back(self.name, unused[-1], unused.start - 1)

    def stats(self, in_hand: int) -> CounterStats:
        store = self._store
        where = store._where if isinstance(store, SqlStore) else type(store).__name__
        figures = self.refills, self.waits, self.errors, in_hand, self._room
        return CounterStats(where, self.name, *figures)

    def _saw(self, top: int) -> None:
        before, self._room = self._room, max(self._highest_key - top, 0)
        self.highest_seen = top
        little = (1 - _NEARLY_FULL) * self._highest_key
        if self._room < little and (before is None or before >= little):
            log.warning(
                "the %d-bit counter %r has used over %d%% of its range: %d keys are left",
                self._highest_key.bit_length() + 1,
                self.name,
                100 * _NEARLY_FULL,
                self._room,
            )

    def _require_no_loss(self, stored: int) -> None:
        self._went_back = stored < self.highest_seen
        if self._went_back:
            raise CounterWentBackError(
                f"the counter {self.name!r} went backwards, from {self.highest_seen} to {stored}, "
                "so keys would repeat. After a restore, stop the writers and run "
                "`rowkey advance`; after emptying a test database, call rowkey.reset()."
            )

    def _exhausted(self, highest_key: int) -> ExhaustedError:
        return ExhaustedError(
            f"the {highest_key.bit_length() + 1}-bit counter {self.name!r} is exhausted: "
            f"it has too few keys left up to {highest_key}"
        )
