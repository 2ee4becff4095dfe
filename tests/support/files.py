import contextlib
import io
import os
from pathlib import Path

import pyarrow.parquet as pq

from rowkey._cli import main

COUNT = ["--sequence", "a", "--url", ":memory:"]


def stamp(data, *options, source="in", target="out"):
    Path(source).write_bytes(data)
    Path(target).unlink(missing_ok=True)
    assert main(["stamp", source, target, *options]) == 0
    return Path(target).read_bytes()


def refusal(data, *options, source="in", target="out"):
    """The message. Nothing may be left behind."""
    if data is not None:
        Path(source).write_bytes(data)
    before = sorted(os.listdir())
    with contextlib.redirect_stderr(io.StringIO()) as message:
        assert main(["stamp", source, target, *options]) == 1
    assert sorted(os.listdir()) == before
    return message.getvalue()


def as_parquet(table, **options):
    pq.write_table(table, out := io.BytesIO(), **options)
    return out.getvalue()
