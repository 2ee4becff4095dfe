"""Measure what each kind of key costs your database."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    # Never from the environment, where the URL is likely to be production's.
    parser.add_argument("--url", help="the database (default: a throwaway SQLite file)")
    parser.add_argument("--rows", type=int, default=200_000, metavar="N", help="for each kind")
    parser.add_argument("--kind", nargs="+", default=[], help="only these kinds")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw a .png, .svg or .pdf")


def run(arguments: Namespace) -> None:
    from rowkey._compare import report
    from rowkey._compare.run import compare

    draw = report.chart_writer(arguments.chart) if arguments.chart else None
    found = compare(arguments.url, arguments.rows, arguments.kind, partial(print, file=sys.stderr))
    print(report.as_json(found) if arguments.json else report.as_table(found))
    if draw:
        draw(found)
