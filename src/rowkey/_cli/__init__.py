"""The command line. Each command is a module with `add_arguments` and `run`.

`run` may return the exit status, and `FAILED` may say which one an error has.
"""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import NoReturn

import rowkey
from rowkey._cli import options
from rowkey._runtime import passwords

_COMMANDS = (
    *("new", "next", "init", "counters", "advance", "sync"),
    *("inspect", "public", "stamp", "compare", "audit", "sql"),
)
# To find the terminal's own width, argparse would load every compression module.
_HELP = partial(argparse.HelpFormatter, width=78)
_MISUSED, _INTERRUPTED = 2, 130


class _UsageError(Exception):
    pass


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise _UsageError(f"{message} (see {self.prog} --help)")


def _report(error: Exception, argv: Sequence[str]) -> None:
    """One line. An argument that it quotes may be a URL that was put in the wrong place."""
    message = str(error)
    for value in [*argv, *(argument.partition("=")[2] for argument in argv)]:
        if (masked := passwords.masked(value)) != value:
            message = message.replace(value, masked).replace(repr(value), repr(masked))
    print("rowkey:", passwords.without_passwords(" ".join(message.split())), file=sys.stderr)


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    """If a command is named, it is the only one that is loaded."""
    about = "Make, reserve and inspect primary keys."
    parser = _Parser(prog="rowkey", description=about, formatter_class=_HELP)
    build = "compiled" if rowkey.COMPILED else "pure Python"
    parser.add_argument(
        "--version", action="version", version=f"rowkey {rowkey.__version__} ({build})"
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in argv[:1] if argv and argv[0] in _COMMANDS else _COMMANDS:
        module = import_module(f"{__name__}.{name}")
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, formatter_class=_HELP
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run, failed=getattr(module, "FAILED", 1))
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    try:
        arguments = _parser(argv).parse_args(argv)
    except _UsageError as error:
        _report(error, argv)
        return _MISUSED
    # So that scratch tables and partial files are removed, as after Ctrl-C.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = 0
    try:
        status = arguments.run(arguments) or 0
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more at exit, and would report it then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (rowkey.RowkeyError, OSError) as error:
        _report(error, argv)
        return int(arguments.failed)
    finally:
        signal.signal(signal.SIGTERM, before)
        options.announce_new_store(arguments)
    return status
