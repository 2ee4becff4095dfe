"""List each counter with the highest key reserved so far."""

from argparse import ArgumentParser, Namespace

from rowkey._cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_store(parser)


def run(arguments: Namespace) -> None:
    with options.allocator(arguments) as keys:
        for name, highest in keys.counters().items():
            print(name if name.isprintable() else repr(name), highest, sep="\t")
