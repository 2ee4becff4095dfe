"""Reserve integer keys and print them, one a line."""

import sys
from argparse import ArgumentParser, Namespace

from rowkey._cli import options
from rowkey._keys.kinds import kind_of
from rowkey._keys.lines import lines


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the counter")
    options.add_count(parser)
    options.add_store(parser)


def run(arguments: Namespace) -> None:
    with options.allocator(arguments) as keys:
        kind = kind_of(keys.sequence(arguments.name))
        sys.stdout.buffer.writelines(lines(kind.source, options.count(arguments)))
