import csv
import io
import os
from datetime import datetime
from pathlib import Path

import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rowkey import UnifiedId, derive_uuid
from rowkey._cli import main
from rowkey._files import delimited
from tests.support.processes import rowkey

COUNT = ["--sequence", "a", "--url", ":memory:"]


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stamp(data, *options):
    Path("in").write_bytes(data)
    Path("out").unlink(missing_ok=True)
    return Path("out").read_bytes() if main(["stamp", "in", "out", *options]) == 0 else None


@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        (b'a,b\n007,""\n"1.50", x \n', [], b'id,a,b\n1,007,""\n2,"1.50", x \n'),
        (b"a;b\r\n1,5;2\r\n", [], b"id;a;b\r\n1;1,5;2\r\n"),
        (b"a\tb\r1\t2\r", [], b"id\ta\tb\r1\t1\t2\r"),
        (b'\xef\xbb\xbfa|b\n\xe9|5" nail', [], b'\xef\xbb\xbfid|a|b\n1|\xe9|5" nail'),
        (b'a,b\n"x\n""y"",",z\n', [], b'id,a,b\n1,"x\n""y"",",z\n'),
        (b"\n;\na;b\n\n1;2\n;\n3;4\n\n", [], b"\n;;\nid;a;b\n\n1;1;2\n;;\n2;3;4\n\n"),
        (b"a\nx\n", ["--name", "my,key"], b'"my,key",a\n1,x\n'),
        (b"Report\r\n\r\na;b\r\n1;2\r\n", ["--skip", "1"], b"Report\r\n\r\nid;a;b\r\n1;1;2\r\n"),
        (
            "a\tb\né\t1\n".encode("utf-16"),
            ["--encoding", "utf-16"],
            "id\ta\tb\n1\té\t1\n".encode("utf-16"),
        ),
        (b"ID,b\n7,x\n", ["--force"], b"id,b\n1,x\n"),
        (b'a,id,b\nx,"7,",y\n', ["--force"], b"id,a,b\n1,x,y\n"),
        (b"a,id\r\nx,7\r\n\r\n", ["--force"], b"id,a\r\n1,x\r\n\r\n"),
        (b"id\n7\n", ["--force"], b"id\n1\n"),
        (b"a,b\n  \nx,y\n", [], b"id,a,b\n  \n1,x,y\n"),
        (b"a,b\n", [], b"id,a,b\n"),
        (b"", [], b""),
    ],
)
def test_a_csv_keeps_every_byte(data, options, expected):
    assert stamp(data, *COUNT, *options) == expected


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(
    rows=st.lists(
        st.tuples(st.text('a0é ,;"\r\n\ufeff'), st.text('a,"\n', min_size=1)), max_size=8
    ),
    separator=st.sampled_from(",;"),
    chunk=st.integers(8, 40),
)
def test_derived_keys_match_the_cells_wherever_the_chunks_end(rows, separator, chunk, monkeypatch):
    monkeypatch.setattr(delimited, "_CHUNK", chunk)
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("Shop", "sku"), *rows])
    out = stamp(text.getvalue().encode(), "--derive", "sku", "shop", "--separator", separator)
    _, *found = csv.reader(io.StringIO(out.decode(), newline=""), delimiter=separator)
    assert found == [[UnifiedId.derive(sku, shop), shop, sku] for shop, sku in rows]


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (b"Report\na;b\n1;2\n", COUNT, "row 2 has 2 cells, and the header has 1"),
        (b"Report;;\na;b;c\n", COUNT, "row 1 looks like a title"),
        (b"a,b\n1,2\n\n1,2,3\n", COUNT, "row 4 has 3 cells"),
        (b"a,b;c\n1,2;3\n", COUNT, "may be ',' or ';'"),
        (b'a,b\n1,"2\n', COUNT, "row 2 has a quote that never closes"),
        ("a,b\n".encode("utf-16"), COUNT, "--encoding utf-16"),
        (b"a,b\n", [*COUNT, "--encoding", "nonsense"], "unknown encoding"),
        (b"Id,b\n", COUNT, "'Id' already"),
        (b"a,b\n1,2\n", ["--derive", "c"], "no column 'c'"),
        (b"a,a\n1,2\n", ["--derive", "a"], "2 columns are called 'a'"),
        (b"a,b\n1,2\n\xe9,2\n", ["--derive", "a"], r"row 3 has b'\xe9', which is not UTF-8"),
        (b"PAR1 and no more", COUNT, "cannot read in"),
    ],
)
def test_bad_input_names_the_cause_and_leaves_no_file(data, options, cause, capsys):
    assert stamp(data, *options) is None
    assert cause in capsys.readouterr().err
    assert os.listdir() == ["in"]


def test_nothing_to_derive_from_gives_nothing():
    assert [stamp(data, "--derive", "a") for data in (b"", b"a,b")] == [b"", b"id,a,b"]


def test_an_existing_file_is_replaced_only_when_asked_even_in_place(capsys):
    Path("in").write_text("a\nx\n")
    os.chmod("in", 0o600)
    mode = os.stat("in").st_mode
    assert main(["stamp", "in", "in", *COUNT]) == 1
    assert "--force" in capsys.readouterr().err
    assert main(["stamp", "in", "in", "--force", *COUNT]) == 0
    assert (Path("in").read_text(), os.stat("in").st_mode) == ("id,a\n1,x\n", mode)


def as_parquet(table, **options):
    pq.write_table(table, out := io.BytesIO(), **options)
    return out.getvalue()


def test_pipes_carry_both_formats():
    assert (
        rowkey("stamp", "-", "-", "--derive", "a", "--bits", 128, input="a\nx\n").stdout
        == f"id,a\n{derive_uuid('x')},x\n"
    )
    out = rowkey(
        "stamp", "-", "-", *COUNT, input=as_parquet(pa.table({"a": [5]})), encoding=None
    ).stdout
    assert pq.read_table(io.BytesIO(out)).to_pydict() == {"id": [1], "a": [5]}


def test_parquet_keeps_its_types_index_and_compression():
    frame = pandas.DataFrame(
        {"shop": pandas.Categorical(["a", None]), "tags": [[1], []]}, index=["x", "y"]
    )
    out = io.BytesIO(
        stamp(as_parquet(pa.table(frame), compression="zstd", row_group_size=1), "--derive", "shop")
    )
    assert pq.read_metadata(out).row_group(0).column(1).compression == "ZSTD"
    keyed = pandas.read_parquet(out)
    assert keyed.pop("id").tolist() == [int(UnifiedId.derive(shop)) for shop in ("a", None)]
    pandas.testing.assert_frame_equal(keyed, frame)
    empty = stamp(as_parquet(pa.table(frame)[:0]), "--kind", "typeid", "--prefix", "a", "--text")
    assert pq.read_table(io.BytesIO(empty)).column_names[:2] == ["id", "shop"]


@pytest.mark.parametrize(
    "times",
    [pa.array([datetime(9999, 12, 31)]), pa.array([1], pa.timestamp("ns"))],
    ids=["far", "fine"],
)
def test_sparks_old_timestamps_keep_their_values(times):
    data = as_parquet(
        pa.table({"t": times}), use_deprecated_int96_timestamps=True, store_schema=False
    )
    assert pq.read_table(io.BytesIO(stamp(data, *COUNT)))["t"].chunk(0).equals(times)
