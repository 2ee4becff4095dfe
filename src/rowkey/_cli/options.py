"""Options that several commands share."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace

import rowkey
from rowkey._keys.kinds import Kind, kind_of
from rowkey._runtime import checks
from rowkey.errors import InvalidValueError

_MOST_KEYS = 10**12
_TABLE_OPTIONS = {
    "table": "the counter table (default: rowkey_counters)",
    "schema": "its schema (default: ROWKEY_SCHEMA, else the database's usual one)",
    "name_column": "its column of names (default: name)",
    "value_column": "its column of counters (default: next_max)",
}


def add_store(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("where the counters are")
    group.add_argument(
        "--url",
        default=os.environ.get("ROWKEY_URL"),
        help="a database URL or a SQLite path (default: ROWKEY_URL, else your data folder)",
    )
    for option, meaning in _TABLE_OPTIONS.items():
        group.add_argument(f"--{option.replace('_', '-')}", metavar="NAME", help=meaning)


def allocator(arguments: Namespace) -> rowkey.Allocator:
    location = arguments.url
    if location is None:
        from platformdirs import user_data_path

        location = user_data_path("rowkey", appauthor=False, ensure_exists=True) / "keys.db"
        if not location.exists():
            arguments.new_store = location
    given = {name: getattr(arguments, name) for name in _TABLE_OPTIONS}
    return rowkey.Allocator(
        location, **{name: given[name] for name in given if given[name] is not None}
    )


def announce_new_store(arguments: Namespace) -> None:
    """Someone who meant to reach a shared store must not take its keys for that one's."""
    if (location := getattr(arguments, "new_store", None)) and location.exists():
        print(
            f"rowkey: created a new store at {location}, whose counters start at 1 "
            "(--url or ROWKEY_URL names another)",
            file=sys.stderr,
        )


def add_count(parser: ArgumentParser) -> None:
    parser.add_argument("-n", "--count", type=int, default=1, metavar="N", help="how many")


def count(arguments: Namespace) -> int:
    return checks.integer("-n", arguments.count, 0, _MOST_KEYS)


def add_prefix(parser: ArgumentParser) -> None:
    parser.add_argument("--prefix", metavar="P", help="the prefix of a typeid")


def kind(arguments: Namespace) -> Kind:
    chosen = kind_of(arguments.kind, arguments.prefix)
    if not chosen.source.needs_store:
        return chosen
    if arguments.url is None:
        raise InvalidValueError(
            "snowflake needs --url or ROWKEY_URL: hosts that each used a default file of their "
            "own would repeat each other's ids"
        )
    return kind_of(rowkey.Snowflake(allocator(arguments)))
