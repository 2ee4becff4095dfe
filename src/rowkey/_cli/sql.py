"""Print the SQL of functions that make and convert the same ids in PostgreSQL."""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(arguments: Namespace) -> None:
    from rowkey._databases.postgresql import functions

    print(functions.script())
