"""Print new ids, one a line."""

import sys
from argparse import ArgumentParser, Namespace

from rowkey._cli import options
from rowkey._keys.kinds import KINDS
from rowkey._keys.lines import lines


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "kind",
        nargs="?",
        default="unified",
        metavar="KIND",
        help=f"{', '.join(KINDS)} (default: unified)",
    )
    options.add_count(parser)
    options.add_prefix(parser)
    options.add_store(parser)


def run(arguments: Namespace) -> None:
    sys.stdout.buffer.writelines(lines(options.kind(arguments).source, options.count(arguments)))
