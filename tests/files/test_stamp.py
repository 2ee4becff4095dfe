"""Formats, compression, pipes, and what is replaced."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
from pathlib import Path

import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rowkey import derive_uuid
from rowkey._cli import main
from tests.support.files import COUNT, as_parquet, refusal, stamp
from tests.support.processes import rowkey

CSV, TABLE = b"a\nx\n", pa.table({"a": [5]})
CODECS = {"": None, ".gz": "gzip", ".ZST": "zstd"}


def packed(data, codec):
    """In two frames, as a parallel compressor writes."""
    return (
        b"".join(pa.compress(part, codec, True) for part in (data[:3], data[3:])) if codec else data
    )


@pytest.mark.parametrize("ending", CODECS)
@pytest.mark.parametrize("codec", CODECS.values())
@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [("out.csv", CSV, b"id,a\n1,x\n"), ("out.jsonl", b'{"a":1}\n', b'{"id":1,"a":1}\n')],
    ids=["csv", "jsonl"],
)
def test_the_input_shows_its_compression_and_the_outputs_name_chooses(
    name, data, expected, codec, ending
):
    out = stamp(packed(data, codec), *COUNT, target=name + ending)
    assert pa.input_stream(pa.py_buffer(out), compression=CODECS[ending]).read() == expected
    assert (out == expected) == (not ending)


def written(write):
    write(out := io.BytesIO())
    return out.getvalue()


def zipped(out):
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("a.csv", CSV)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (bz2.compress(CSV), "is bzip2"),
        (lzma.compress(CSV), "is xz"),
        (pa.compress(CSV, "lz4", True), "is LZ4"),
        (written(zipped), "Excel workbook"),
        (written(polars.DataFrame(TABLE).write_avro), "is Avro"),
        (written(polars.DataFrame(TABLE).write_ipc), "is Arrow"),
        (written(polars.DataFrame(TABLE).write_ipc_stream), "is Arrow"),
        (gzip.compress(b'[\n {"a": 1}\n]'), "is a JSON array"),
        (b'<?xml version="1.0"?>\n<a/>', "is XML"),
        (b"PAR1 and no more", "cannot read in"),
        (gzip.compress(CSV * 1000)[:-9], "cannot read in"),
        (packed(CSV * 1000, "zstd")[:-3], "cannot read in"),
    ],
    ids=range(12),
)
def test_other_formats_and_damaged_files_are_refused_by_name(data, cause):
    assert cause in refusal(data, *COUNT)


@pytest.mark.parametrize(
    ("data", "target", "cause"),
    [
        (CSV, "out.parquet", "does not convert"),
        (CSV, "out.jsonl.gz", "names JSON Lines"),
        (CSV, "out.csv.bz2", "names bzip2"),
        (CSV, "out.xlsx", "Excel"),
        (b'{"a":1}', "out.csv", "is JSON Lines"),
        (as_parquet(TABLE), "out.tsv", "does not convert"),
        (as_parquet(TABLE), "out.parquet.gz", "compressed inside"),
    ],
    ids=range(7),
)
def test_a_name_may_not_promise_another_format(data, target, cause):
    assert cause in refusal(data, *COUNT, target=target)


def test_the_options_of_a_csv_are_not_ignored_elsewhere():
    assert "are for a CSV" in refusal(as_parquet(TABLE), *COUNT, "--no-header")


def test_an_existing_file_is_replaced_only_when_asked_even_in_place(capsys):
    Path("in").write_text("a\nx\n")
    os.chmod("in", 0o600)
    mode = os.stat("in").st_mode
    assert main(["stamp", "in", "in", *COUNT]) == 1
    assert "--force" in capsys.readouterr().err
    assert main(["stamp", "in", "in", "--force", *COUNT]) == 0
    assert (Path("in").read_text(), os.stat("in").st_mode) == ("id,a\n1,x\n", mode)


def test_pipes_carry_text_and_parquet():
    assert (
        rowkey("stamp", "-", "-", "--derive", "a", "--bits", 128, input="a\nx\n").stdout
        == f"id,a\n{derive_uuid('x')},x\n"
    )
    out = rowkey(
        "stamp", "-", "-", *COUNT, input=gzip.compress(as_parquet(TABLE)), encoding=None
    ).stdout
    assert pq.read_table(io.BytesIO(out)).to_pydict() == {"id": [1], "a": [5]}
