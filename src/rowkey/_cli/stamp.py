"""Add a key column to a CSV, JSON Lines or Parquet file, or to a folder of Parquet."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace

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
    parser.add_argument("source", metavar="IN", help="a file, a folder, or - for standard input")
    parser.add_argument("target", metavar="OUT", help="the same; .gz or .zst compresses it")
    keys = parser.add_mutually_exclusive_group(required=True)
    keys.add_argument("--kind", help=f"new ids: {', '.join(KINDS)}")
    keys.add_argument("--sequence", metavar="NAME", help="integers from this counter")
    keys.add_argument("--derive", nargs="+", metavar="FIELD", help="ids derived from these columns")
    parser.add_argument(
        "--type",
        action="append",
        default=[],
        metavar="FIELD=TYPE",
        help="text, trimmed, int, decimal, float, bool, uuid, bytes, date or utc; once for each",
    )
    parser.add_argument("--name", default="id", help="the key column (default: id)")
    parser.add_argument("--replace-column", action="store_true", help="drop a column of that name")
    parser.add_argument("--force", action="store_true", help="replace OUT")
    parser.add_argument("--bits", type=int, choices=(64, 128), help="of a derived id (default: 64)")
    parser.add_argument(
        "--text",
        action=BooleanOptionalAction,
        help="write keys as text, or as integers or 16 bytes (default: text, but for 64-bit keys "
        "in Parquet and a counter's in JSON)",
    )
    parser.add_argument("--encoding", help="for UTF-16, or to derive from text that is not UTF-8")
    options.add_prefix(parser)
    csv = parser.add_argument_group("for a CSV")
    csv.add_argument("--separator", type=_separator, help="default: the one of , ; tab | that fits")
    csv.add_argument("--skip", type=int, default=0, metavar="N", help="lines above the header")
    csv.add_argument("--no-header", action="store_true", help="the columns are called 1, 2, ...")
    csv.add_argument(
        "--quotes",
        action=BooleanOptionalAction,
        help="whether quotes enclose cells (default: yes, with an error where that is in doubt)",
    )
    options.add_store(parser)


def run(arguments: Namespace) -> None:
    from rowkey._files.stamp import Job, declared_parts, stamp

    if (arguments.bits and not arguments.derive) or (arguments.prefix and not arguments.kind):
        raise InvalidValueError("--bits goes with --derive, and --prefix with --kind typeid")
    fields = arguments.derive or []
    kind, parts = None, declared_parts(fields, arguments.type)
    if arguments.kind is not None:
        kind = options.kind(arguments)
    elif arguments.sequence is not None:
        kind = kind_of(options.allocator(arguments).sequence(arguments.sequence))
    job = Job(
        kind=kind,
        fields=fields,
        parts=parts,
        name=arguments.name,
        bits=arguments.bits or 64,
        text=arguments.text,
        force=arguments.force,
        replace_column=arguments.replace_column,
        separator=arguments.separator,
        encoding=arguments.encoding,
        skip=checks.integer("--skip", arguments.skip, 0, 1000),
        has_header=not arguments.no_header,
        has_quotes=arguments.quotes,
    )
    stamp(arguments.source, arguments.target, job)
