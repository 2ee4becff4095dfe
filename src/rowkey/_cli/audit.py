"""Find what is wrong with the keys of an existing database. It only reads."""

import os
import sys
from argparse import ArgumentParser, Namespace

import rowkey

FAILED = 2
_HAS_FINDINGS = 1


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--url",
        default=os.environ.get("ROWKEY_URL"),
        help="a database URL or a SQLite path (default: ROWKEY_URL)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--since", metavar="FILE", help="an earlier --json report, to tell when each key runs out"
    )


def run(arguments: Namespace) -> int:
    from rowkey._audit import report
    from rowkey._audit.run import examine

    if arguments.url is None:
        raise rowkey.InvalidValueError("name the database with --url or ROWKEY_URL")
    found = examine(arguments.url, arguments.since, shows_progress=True)
    text = report.as_json(found) if arguments.json else report.as_table(found)
    print(text.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))
    return _HAS_FINDINGS if found.findings else 0
