"""One named counter in a store, as one process has seen it."""

from rowkey.errors import CounterWentBackError, ExhaustedError, InvalidValueError
from rowkey.runtime import checks
from rowkey.runtime.turnstile import Turnstile
from rowkey.stores.protocol import Store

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


class Counter:
    """Its calls take turns, as the row's lock would make them. Other names do not wait."""

    __slots__ = ("_highest_seen", "_store", "_went_back", "name", "turnstile")

    def __init__(self, store: Store, name: str) -> None:
        self.name = name
        self.turnstile = Turnstile()
        self._store = store
        self._highest_seen = 0
        self._went_back = False

    def reserve(self, count: int, floor: int, highest_key: int, *, exactly: bool) -> range:
        """Keys above `floor`. Unless `exactly`, the last block may be short."""
        with self.turnstile.turn():
            room = highest_key - max(floor, self._highest_seen)
            if room < (count if exactly else 1):
                raise self._exhausted(highest_key)
            count = min(count, room)
            if self._went_back:
                # Reserving again and again would carry it past our mark, and hide the fault.
                self._require_no_loss(self._store.counters().get(self.name, 0))
            top = self._store.reserve(self.name, count, floor)
            self._require_no_loss(top - count)
            self._highest_seen = top
        keys = range(top - count + 1, min(top, highest_key) + 1)
        if len(keys) < (count if exactly else 1):
            raise self._exhausted(highest_key)
        return keys

    def advance(self, past: int) -> None:
        with self.turnstile.turn():
            # By one at least, so that a give-back that is under way elsewhere fails.
            top = self._store.reserve(self.name, 1, max(past - 1, 0))
            self._highest_seen = max(self._highest_seen, top)

    def has_passed(self, key: int) -> bool:
        return key <= self._highest_seen

    def give_back(self, unused: range) -> None:
        with self.turnstile.turn():
            if unused and unused[-1] == self._highest_seen and not self._went_back:
                # Whoever reserved before us may now lower the counter further.
                self._highest_seen = 0
                self._store.give_back(self.name, unused[-1], unused.start - 1)

    def _require_no_loss(self, stored: int) -> None:
        self._went_back = stored < self._highest_seen
        if self._went_back:
            raise CounterWentBackError(
                f"the counter {self.name!r} went backwards, from {self._highest_seen} to {stored}, "
                "so keys would repeat. After a restore or failover, stop the writers and run "
                "`rowkey advance`; after emptying a test database, call rowkey.reset()."
            )

    def _exhausted(self, highest_key: int) -> ExhaustedError:
        return ExhaustedError(
            f"the {highest_key.bit_length() + 1}-bit counter {self.name!r} is exhausted: "
            f"it has too few keys left up to {highest_key}"
        )
