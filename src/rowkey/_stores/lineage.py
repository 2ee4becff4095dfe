"""Reserve keys on a server that may have lost reservations, as after a failover or a restore.

A server's *lineage* is a few marks that change when it may have lost commits. The counter table
keeps the marks that it was last used under, in bookkeeping rows called *notes*. Whoever first
finds that they differ *settles* the store: one transaction makes every counter jump, and records
the new marks.

A reservation counts only if the store was settled under the same marks just before it and just
after it. It also adds to its counter's notes, from which a later jump is sized:

    tally   the second of the last reservation, and the keys reserved in that second
    peak    the highest recent tally
    bits    whether any user needs the keys to fit 32 bits
"""

from hashlib import sha256
from time import monotonic
from typing import NamedTuple
from weakref import WeakKeyDictionary

from rowkey._databases.counters import LEASES, NOTES, Move, ReplicatedTable, Survey
from rowkey._databases.session import Session
from rowkey._runtime import log
from rowkey._stores import jumps
from rowkey.errors import StoreError

_RECORDED_AT = NOTES + "recorded"
_CHANGED_AT = NOTES + "changed"
_CHANGES = NOTES + "changes"
_NEW_START = NOTES + "start"
_TALLIES = NOTES + "tally:"
_TALLY_BITS = 30
_MOST_TALLIED = 1 << 28
_WIDE, _NARROW = 1, 2  # The greater one stays.
_SURVEY_LASTS_SECONDS = 1.0
_MOST_PASSES = 4
_MOVES_A_STATEMENT = 200


class _CounterNotes(NamedTuple):
    """Named by a hash, since the counter's own name may fill the column."""

    tally: str
    peak: str
    bits: str

    @classmethod
    def of(cls, name: str) -> "_CounterNotes":
        digest = sha256(name.encode()).hexdigest()[:16]
        return cls(*(f"{NOTES}{note}:{digest}" for note in cls._fields))


class Lineage:
    """One store's reservations, on a database that has marks."""

    def __init__(self, table: ReplicatedTable, where: str) -> None:
        self.narrow: set[str] = set()
        """The counters that this process uses for 32-bit keys."""
        self.changed_at_ms = 0
        """When the lineage last changed, by the store's clock, as far as we have seen."""
        self._table = table
        self._where = where
        self._marks: dict[str, str] | None = None
        self._recent: WeakKeyDictionary[Session, tuple[str, Survey]] = WeakKeyDictionary()

    def forget_marks(self) -> None:
        """After an error: the next server may have others."""
        self._marks = None

    def reserve(self, session: Session, name: str, count: int, floor: int) -> int:
        notes, marks = _CounterNotes.of(name), self._marks_of(session)
        names = [name, *notes, _RECORDED_AT, _CHANGED_AT, _CHANGES, _NEW_START]
        before = self._recent_survey(session, name)
        for _ in range(_MOST_PASSES):
            before = before or self._table.survey(session, marks, names)
            if before is None or _unsettled(before):
                self.settle(session)
                before = None
                continue
            moves = self._moves(before, name, notes, count, floor)
            top, after = self._table.move_and_survey(session, moves, marks, names)
            if after is not None and after.marks == before.marks and not _unsettled(after):
                for move in moves[:-1]:  # It may show the notes from before our own statement.
                    least = max(before.rows.get(move.name, 0), move.floor) + move.count
                    after.rows[move.name] = max(after.rows.get(move.name, 0), least)
                self._recent[session] = name, after
                self.changed_at_ms = after.rows.get(_CHANGED_AT, 0)
                if name not in before.rows and top - count == moves[-1].first > floor:
                    self._log_jump(name, floor, top - count)
                return top
            before = None  # These keys may be ones that were lost: leave them as a gap.
        raise StoreError("the server's lineage changes at every look")

    def _marks_of(self, session: Session) -> dict[str, str]:
        if (marks := self._marks) is None:
            found = self._table.marks(session)
            marks = self._marks = {NOTES + mark: query for mark, query in found.items()}
        return marks

    def _recent_survey(self, session: Session, name: str) -> Survey | None:
        """On a busy connection, the look after one reservation is the look before the next."""
        surveyed, survey = self._recent.pop(session, ("", None))
        is_fresh = survey is not None and monotonic() - survey.taken < _SURVEY_LASTS_SECONDS
        return survey if is_fresh and surveyed == name else None

    def _moves(
        self, before: Survey, name: str, notes: _CounterNotes, count: int, floor: int
    ) -> list[Move]:
        """The counter's own is last, and the others are in the order that MySQL locks in."""
        if name.startswith(LEASES):
            return [Move(name, floor, count, first=floor)]
        rows, moves = before.rows, []
        second = int(before.now_ms / 1000 + monotonic() - before.taken)
        seen = rows.get(notes.tally, 0)
        last_second, tallied = divmod(seen, 1 << _TALLY_BITS)
        bits = _NARROW if name in self.narrow else _WIDE
        if bits > rows.get(notes.bits, 0):
            moves.append(Move(notes.bits, bits, 0, first=bits))
        # A tally below the one we saw was restored meanwhile. Its notes must stay as they are, or
        # a second restore of the same backup would jump less far than the first.
        unrestored = (notes.tally, seen) if seen else None
        added, stamp = min(count, _MOST_TALLIED), second << _TALLY_BITS
        score = max(
            jumps.peak_score(tallied, last_second),
            jumps.peak_score(added + tallied * (last_second >= second), second),
        )
        if score > rows.get(notes.peak, 0):
            score += jumps.ONE_DOUBLING  # So that it is seldom written.
            moves.append(
                Move(notes.peak, score, 0, score, unrestored if notes.peak in rows else None)
            )
        moves.append(Move(notes.tally, stamp, added, stamp, unrestored))
        # A counter that the store lacks may have been made in the time that was lost.
        room = jumps.most(floor, bits == _NARROW, rows.get(_CHANGES, 0))
        first = rows.get(name, floor + min(rows.get(_NEW_START, 0), room))
        return [*moves, Move(name, floor, count, max(first, floor))]

    def settle(self, session: Session) -> None:
        """Record the marks that the store lacks, and jump if one that it has is out of date."""
        table, marks = self._table, self._marks_of(session)
        with table.transaction(session):
            table.move(session, [Move(_RECORDED_AT, 0, 0, first=0)])  # Settlers take turns.
            rows = table.rows_to_settle(session)
            survey = table.survey(session, marks, [_RECORDED_AT])
            assert survey is not None
            stale = {mark: now for mark, now in survey.marks.items() if rows.get(mark) != now}
            values = stale | ({_RECORDED_AT: survey.now_ms} if stale else {})
            leaps = _leaps(rows, survey.now_ms) if any(map(rows.get, stale)) else {}
            if leaps:
                values |= {_CHANGED_AT: survey.now_ms, _CHANGES: rows.get(_CHANGES, 0) + 1}
            steps = {name: value - rows.get(name, 0) for name, value in values.items()}
            steps |= {name: leap for name, (leap, _) in leaps.items()}
            moves = [Move(name, 0, step, first=0) for name, step in sorted(steps.items())]
            for start in range(0, len(moves), _MOVES_A_STATEMENT):
                table.move(session, moves[start : start + _MOVES_A_STATEMENT])
        if leaps.pop(_NEW_START, None):
            log.warning("%s has another lineage, as after a failover or a restore", self._where)
        for name, (leap, least) in leaps.items():
            self._log_jump(name, rows[name], rows[name] + leap)
            if leap < least:
                log.error(
                    "the counter %r had room for a jump of %d only, and %d would have been safe: "
                    "if more keys than that were lost, stop the writers and run `rowkey advance`",
                    name,
                    leap,
                    least,
                )

    def _log_jump(self, name: str, old: int, new: int) -> None:
        log.warning(
            "the counter %r in %s jumped from %d to %d, past any keys that the server lost",
            name,
            self._where,
            old,
            new,
        )


def _unsettled(survey: Survey) -> bool:
    return any(survey.rows.get(mark) != now for mark, now in survey.marks.items())


def _leaps(rows: dict[str, int], now_ms: int) -> dict[str, tuple[int, int]]:
    """Each counter's jump, with the least that would be safe. New counters' start is one too."""
    changed_at = rows.get(_CHANGED_AT, 0) / 1000  # An earlier jump covered the time until then.
    stamps = [value >> _TALLY_BITS for name, value in rows.items() if name.startswith(_TALLIES)]
    last_use = max([rows[_RECORDED_AT] / 1000, *stamps])
    leaps = {}
    for name in [_NEW_START, *(name for name in rows if not name.startswith((NOTES, LEASES)))]:
        notes = _CounterNotes.of(name)
        second, tallied = divmod(rows.get(notes.tally, 0), 1 << _TALLY_BITS)
        rate = max(tallied, jumps.peak_rate(rows.get(notes.peak, 0), second)) if second else 0
        least, leap = jumps.needed(
            rate, max(now_ms / 1000 - max(second or last_use, changed_at), 0)
        )
        if name != _NEW_START:  # That one is limited when it is used.
            leap = min(leap, jumps.most(rows[name], rows.get(notes.bits) != _WIDE))
        leaps[name] = leap, least
    return leaps
