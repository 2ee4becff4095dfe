"""What an audit finds, and what its checks share while they look."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypeVar

from rowkey._databases.counters import ACCEPTED_TABLE, as_text
from rowkey._databases.schema import Column, Generator, Table
from rowkey._databases.surveying import Surveyor, Unreadable

if TYPE_CHECKING:
    from tqdm import tqdm

Severity: TypeAlias = Literal["critical", "warning", "notice"]
Subject = TypeVar("Subject")

_SEVERITIES = ("critical", "warning", "notice")
# A key must have room before its generator can be moved.
_CHECKS = (
    *("narrow-key", "generator-behind", "unseen", "foreign-key-type", "no-key", "uuid-as-text"),
    *("foreign-key-index", "random-collision", "random-index", "javascript-limit"),
)


class Finding(NamedTuple):
    """One fault. `fix` is SQL, whose first line is a comment on the lock that it takes."""

    check: str
    severity: Severity
    table: str
    column: str | None
    message: str
    fix: str


class Inspection:
    """One database's tables, and what has been found in them so far."""

    def __init__(self, surveyor: Surveyor, progress: "tqdm[Any]") -> None:
        self.surveyor, self.mender, self._progress = surveyor, surveyor.mender(), progress
        self.tables = surveyor.tables()
        self.columns = [column for table in self.tables for column in table.columns.values()]
        self.parents: dict[Column, Column] = {}
        self.children: dict[Column, list[Column]] = defaultdict(list)
        for key in (key for table in self.tables for key in table.foreign_keys):
            for column, parent in zip(key.columns, key.parents, strict=True):
                if column is not parent:
                    self.parents.setdefault(column, parent)
                    self.children[parent].append(column)
        self._findings: dict[tuple[str, str, str | None], Finding] = {}

    def root_of(self, column: Column) -> Column:
        """The key that it refers to in the end."""
        seen = set()
        while column in self.parents and column not in seen:
            seen.add(column)
            column = self.parents[column]
        return column

    def with_referrers(self, columns: Iterable[Column]) -> list[Column]:
        """They, and all that refer to them by foreign keys, directly or not."""
        found = list(dict.fromkeys(columns))
        seen = set(found)
        for column in found:
            new = [each for each in self.children.get(column, ()) if each not in seen]
            seen.update(new)
            found += dict.fromkeys(new)
        return found

    def ask(
        self,
        subjects: Sequence[Subject],
        probe: Callable[[Subject], str],
        column_of: Callable[[Any], Column] = lambda subject: subject,
    ) -> dict[Subject, Any]:
        """The answers that could be had. Each of the others is a finding."""
        self._progress.total = (self._progress.total or 0) + len(subjects)
        answers = self.surveyor.probe([probe(each) for each in subjects], self._progress.update)
        found = {}
        for subject, answer in zip(subjects, answers, strict=True):
            if isinstance(answer, Unreadable):
                table = column_of(subject).table
                self.unseen(table, table.label, answer.cause, table)
            else:
                found[subject] = answer
        return found

    def unseen(
        self, place: Table | Column, what: str, cause: str, owner: Table | Generator
    ) -> None:
        fix = self.mender.grant(owner) if "denied" in cause else None
        remedy = "Audit it as a role that sees every row, when nothing has it locked."
        self.report("unseen", "warning", place, f"{what} could not be read: {cause}.", fix, remedy)

    def report(
        self,
        check: str,
        severity: Severity,
        place: Table | Column | tuple[str, str | None],
        message: str,
        fix: str | None,
        remedy: str = "Copy the rows into a new table that does not have this fault.",
    ) -> None:
        """`remedy` is what to do outside the database, if there is no `fix`."""
        if not isinstance(place, tuple):
            place = (
                (place.table.label, place.name)
                if isinstance(place, Column)
                else (place.label, None)
            )
        if (name := (check, *place)) not in self._findings:
            fix = fix or self.mender.accept(name, remedy)
            self._findings[name] = Finding(check, severity, *place, message, fix)

    def findings(self) -> list[Finding]:
        """The worst first, less those that were accepted."""
        accepted: set[tuple[str | None, ...]] = set()
        for table in self.tables:
            if table.name == ACCEPTED_TABLE:
                rows = self.surveyor.attempt(f"SELECT * FROM {table.sql}")
                for row in () if isinstance(rows, Unreadable) else rows:
                    accepted.add(
                        tuple(as_text(each) or None for each in row[:3] if each is not None)
                    )
        return sorted(
            (finding for name, finding in self._findings.items() if name not in accepted),
            key=lambda each: (_SEVERITIES.index(each.severity), _CHECKS.index(each.check)),
        )
