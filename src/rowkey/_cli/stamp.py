"""Add a key column to a CSV or Parquet file."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from rowkey._cli import options
from rowkey._keys.kinds import KINDS, kind_of
from rowkey._runtime import checks
from rowkey.errors import InvalidValueError


def _separator(text: str) -> str:
    separator = "\t" if text in ("tab", r"\t") else text
    if (
        len(separator) != 1
        or not separator.isascii()
        or separator.isalnum()
        or separator in '"-_\r\n'
    ):
        raise ArgumentTypeError("expected tab, or one character that no key can contain")
    return separator


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="IN", help="a file, or - for standard input")
    parser.add_argument("target", metavar="OUT", help="a file, or - for standard output")
    keys = parser.add_mutually_exclusive_group(required=True)
    keys.add_argument("--kind", help=f"new ids: {', '.join(KINDS)}")
    keys.add_argument("--sequence", metavar="NAME", help="integers from this counter")
    keys.add_argument("--derive", nargs="+", metavar="FIELD", help="ids derived from these columns")
    parser.add_argument("--name", default="id", help="the key column (default: id)")
    parser.add_argument("--force", action="store_true", help="replace that column, and OUT")
    parser.add_argument("--bits", type=int, choices=(64, 128), help="of a derived id (default: 64)")
    parser.add_argument("--text", action="store_true", help="write text into Parquet too")
    options.add_prefix(parser)
    csv = parser.add_argument_group("for a CSV")
    csv.add_argument("--separator", type=_separator, help="default: the one of , ; tab | that fits")
    csv.add_argument("--encoding", help="for UTF-16, or to derive from text that is not UTF-8")
    csv.add_argument("--skip", type=int, default=0, metavar="N", help="lines above the header")
    options.add_store(parser)


def run(arguments: Namespace) -> None:
    from rowkey._files.stamp import Job, stamp

    if (arguments.bits and not arguments.derive) or (arguments.prefix and not arguments.kind):
        raise InvalidValueError("--bits goes with --derive, and --prefix with --kind typeid")
    kind = None
    if arguments.kind is not None:
        kind = options.kind(arguments)
    elif arguments.sequence is not None:
        kind = kind_of(options.allocator(arguments).sequence(arguments.sequence))
    job = Job(
        kind=kind,
        fields=arguments.derive or [],
        name=arguments.name,
        bits=arguments.bits or 64,
        text=arguments.text,
        force=arguments.force,
        separator=arguments.separator,
        encoding=arguments.encoding,
        skip=checks.integer("--skip", arguments.skip, 0, 1000),
    )
    stamp(arguments.source, arguments.target, job)
