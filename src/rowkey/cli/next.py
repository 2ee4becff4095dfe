"""Reserve integer keys and print them, one a line."""

import sys
from argparse import ArgumentParser, Namespace

from rowkey.cli import options
from rowkey.ids.kinds import kind_of
from rowkey.ids.lines import lines


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the counter")
    options.add_count(parser)
    options.add_store(parser)


def run(arguments: Namespace) -> None:
    with options.allocator(arguments) as keys:
        kind = kind_of(keys.sequence(arguments.name))
        sys.stdout.buffer.writelines(lines(kind, options.count(arguments)))
