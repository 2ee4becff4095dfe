"""Show what an id can be: its time, its parts and its other forms."""

from argparse import ArgumentParser, Namespace

import rowkey
from rowkey._runtime import checks


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("texts", nargs="+", metavar="TEXT")
    parser.add_argument("--json", action="store_true", help="print one JSON array")


def run(arguments: Namespace) -> None:
    found = [(text, rowkey.inspect(text)) for text in arguments.texts]
    if arguments.json:
        import json

        entries = [{"text": text, "readings": list(map(_as_json, each))} for text, each in found]
        print(json.dumps(entries, indent=2))
    else:
        for text, readings in found:
            if readings:
                print(text.strip(), *map(_as_text, readings), sep="\n")
    if unread := [checks.quote(text) for text, readings in found if not readings]:
        raise rowkey.InvalidValueError(
            f"not a UUID, ULID, TypeID, UnifiedId, TSID or 64-bit integer: {', '.join(unread)}"
        )


def _time(reading: rowkey.Reading) -> str | None:
    return reading.time.isoformat(timespec="milliseconds") if reading.time else None


def _as_json(reading: rowkey.Reading) -> dict[str, object]:
    return reading._asdict() | {"value": str(reading.value), "time": _time(reading)}


def _as_text(reading: rowkey.Reading) -> str:
    facts = {"time": _time(reading)} | reading.parts | reading.forms
    rows = (f"    {name:<18}{value}" for name, value in facts.items() if value not in (None, ""))
    return "\n".join([f"  as {reading.kind}", *rows])
