"""Turn integer keys into public ids, and public ids back into keys."""

import os
from argparse import ArgumentParser, Namespace

import rowkey

_VARIABLE = "ROWKEY_SECRET"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("prefix", metavar="PREFIX", help="of the ids, such as order")
    parser.add_argument("values", nargs="+", metavar="KEY_OR_ID")
    parser.add_argument(
        "--secret-from",
        action="append",
        metavar="VARIABLE",
        help=f"the environment variable that holds the secret (default: {_VARIABLE}); repeat it "
        "for several, the newest first",
    )


def run(arguments: Namespace) -> None:
    from rowkey._keys.types import parse_integer

    secrets = [os.environ.get(name) for name in arguments.secret_from or [_VARIABLE]]
    if None in secrets:  # The name is not shown, since the secret itself may have been passed.
        raise rowkey.InvalidValueError(
            f"the secret's environment variable is not set: set {_VARIABLE}, or give --secret-from "
            "the name of one that is"
        )
    ids = rowkey.PublicIds([os.fsencode(each or "") for each in secrets], arguments.prefix)

    def convert(value: str) -> object:
        is_key = value.removeprefix("-").isdecimal()
        return ids.encrypt(parse_integer(value)) if is_key else ids.decrypt(value)

    print(*[convert(value.strip()) for value in arguments.values], sep="\n")
