"""Move a counter past a key. Writers that hold a block must be restarted."""

from argparse import ArgumentParser, Namespace

from rowkey._cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the counter")
    parser.add_argument(
        "--past", type=int, required=True, metavar="K", help="later blocks start above this key"
    )
    options.add_store(parser)


def run(arguments: Namespace) -> None:
    with options.allocator(arguments) as keys:
        keys.advance(arguments.name, past=arguments.past)
