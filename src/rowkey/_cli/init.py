"""Make the counter table."""

from argparse import ArgumentParser, Namespace

from rowkey import InvalidValueError, SqlStore
from rowkey._cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--sql", action="store_true", help="print the statement and run nothing")
    options.add_store(parser)


def run(arguments: Namespace) -> None:
    with options.allocator(arguments) as keys:
        if not arguments.sql:
            keys.initialize()
        elif isinstance(keys.store, SqlStore):
            print(keys.store._table.create_statement() + ";")
        else:
            raise InvalidValueError("an in-memory store has no table")
