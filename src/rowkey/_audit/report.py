"""An audit's result: as a table, as JSON, and as the earlier report of a later audit."""

import json
import os
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from rowkey._audit.findings import Finding
from rowkey._audit.keys import Key
from rowkey.errors import InvalidValueError

_LARGEST_FILE = 512 * 2**20
_BAR = 20

Earlier = dict[tuple[str, str], tuple[int, datetime]]
"""Each key's position, and when it was seen, by its table and column."""


class Report(NamedTuple):
    findings: list[Finding]
    keys: list[Key]
    """The fullest first."""
    taken: datetime


def read_earlier(file: str | os.PathLike[str]) -> Earlier:
    with Path(file).open("rb") as stream:
        if len(data := stream.read(_LARGEST_FILE + 1)) > _LARGEST_FILE:
            raise InvalidValueError(f"the earlier report is larger than {_LARGEST_FILE >> 20} MB")
    try:
        return {
            (key["table"], key["column"]): (
                int(key["highest"]),
                datetime.fromisoformat(key["seen_at"]).astimezone(UTC),
            )
            for key in json.loads(data)["keys"]
            if key["highest"] is not None
        }
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        raise InvalidValueError(f"{file} is not what `rowkey audit --json` prints") from None


def add_dates(keys: list[Key], earlier: Earlier, now: datetime) -> None:
    """Each key goes on at the rate that it has had since then."""
    pairs = [(key, earlier.get((key.column.table.label, key.column.name))) for key in keys]
    if earlier and keys and not any(before for _, before in pairs):
        raise InvalidValueError(
            "the earlier report is of another database: it has none of these keys"
        )
    for key, before in pairs:
        if before is None or key.position is None or key.is_scattered:
            continue
        (position, then), sign = before, 1 if key.rises else -1
        if then > now:
            raise InvalidValueError(f"the earlier report is from the future: {then}")
        left = max(sign * (key.limit_of(key.narrowest) - key.position), 0)
        if (grown := sign * (key.position - position)) > 0:
            days = (now - then) / timedelta(days=1) * left / grown
            if days < (date.max - now.date()).days - 1:
                key.runs_out = (now + timedelta(days)).date()


def used(key: Key) -> float | None:
    """At its narrowest point. `None` if it is unknown, or the key is not counted up."""
    return None if key.position is None or key.is_scattered else key.used_of(key.narrowest)


def as_json(report: Report) -> str:
    keys = [
        {
            "table": key.column.table.label,
            "column": key.column.name,
            "highest": key.position,
            "is_estimate": key.is_estimate and key.position == key.top_row,
            "narrowest": key.narrowest.label,
            "limit": key.limit_of(key.narrowest),
            "used": used(key),
            "seen_at": report.taken.isoformat(),
            "runs_out": key.runs_out and key.runs_out.isoformat(),
        }
        for key in report.keys
    ]
    return json.dumps(
        {"findings": [each._asdict() for each in report.findings], "keys": keys}, indent=2
    )


def _printable(text: str) -> str:
    """A name may hold a terminal's control characters."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _row(key: Key) -> list[str]:
    share, about = used(key), "~" if key.is_estimate and key.position == key.top_row else ""
    if share is None:
        return [key.column.label, "", "random" if key.is_scattered else "unknown", "", "", ""]
    bar = ("#" * round(min(share, 1) * _BAR)).ljust(_BAR, ".")
    narrowest = key.column.type.name if key.narrowest is key.column else key.narrowest.label
    figures = [f"{about}{share:.1%}", f"{about}{key.position:,}"]
    return [key.column.label, bar, *figures, narrowest, str(key.runs_out or "")]


def as_table(report: Report) -> str:
    has_dates = any(key.runs_out for key in report.keys)
    head = ["Key", "", "Used", "Highest", "Narrowest", "Runs out" * has_dates]
    rows = [list(map(_printable, row)) for row in [head, *map(_row, report.keys)]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            f"{cell:{side}{width}}" for cell, side, width in zip(row, "<<>><<", widths, strict=True)
        ).rstrip()
        for row in rows
    ]
    parts = ["\n".join(lines)] if report.keys else []
    for finding in report.findings:
        fix = ("    " + _printable(line.expandtabs()) for line in finding.fix.split("\n"))
        title = f"{finding.severity.upper()} {finding.check}: {_printable(finding.message)}"
        parts.append("\n".join([title, *fix]))
    count = len(report.findings)
    return "\n\n".join([*parts, f"{count or 'No'} finding{'s' * (count != 1)}."])
