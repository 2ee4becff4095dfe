import csv
import io
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rowkey import UnifiedId
from rowkey._files import delimited, formats, streams
from tests.support.files import COUNT, refusal, stamp

STRAY_QUOTES = b'n\tname\n1\t"Big Al\n2\tnail\n3\tpipe 12"\n'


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
        (b"ID,b\n7,x\n", ["--replace-column"], b"id,b\n1,x\n"),
        (b'a,id,b\nx,"7,",y\n', ["--replace-column"], b"id,a,b\n1,x,y\n"),
        (b"a,id\r\nx,7\r\n\r\n", ["--replace-column"], b"id,a\r\n1,x\r\n\r\n"),
        (b"id\n7\n", ["--replace-column"], b"id\n1\n"),
        (b"a,b\n  \nx,y\n", [], b"id,a,b\n  \n1,x,y\n"),
        (b"a,b\n", [], b"id,a,b\n"),
        (b"x,y\nz,\n", ["--no-header"], b"1,x,y\n2,z,\n"),
        (b"7,y\n", ["--no-header", "--name", "1", "--replace-column"], b"1,y\n"),
        (
            STRAY_QUOTES,
            ["--no-quotes"],
            b'id\tn\tname\n1\t1\t"Big Al\n2\t2\tnail\n3\t3\tpipe 12"\n',
        ),
        (STRAY_QUOTES, ["--quotes"], b'id\tn\tname\n1\t1\t"Big Al\n2\tnail\n3\tpipe 12"\n'),
        (b'a\tb\n1\t"x\ny"\n', [], b'id\ta\tb\n1\t1\t"x\ny"\n'),
        (b'a,b\n1,"Road 1\nTown, Land"\n', [], b'id,a,b\n1,1,"Road 1\nTown, Land"\n'),
        (b"[a],ORCID\nx,y\n", [], b"id,[a],ORCID\n1,x,y\n"),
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
    monkeypatch.setattr(streams, "CHUNK", chunk)
    monkeypatch.setattr(formats, "SAMPLE", 8)
    monkeypatch.setattr(delimited, "_ROWS_AT_ONCE", 2)
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("Shop", "sku"), *rows])
    out = stamp(
        text.getvalue().encode(),
        "--derive",
        "sku",
        "shop",
        "--separator",
        separator,
        "--quotes",
        "--type=sku=text",
        "--type=shop=text",
    )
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
        (
            b"a,b\n1,2\n\xe9,2\n",
            ["--derive", "a"],
            r"row 3: in the column 'a', b'\xe9' is not UTF-8",
        ),
        (b"id,b\n7,x\n", [*COUNT, "--force"], "--replace-column"),
        (STRAY_QUOTES, COUNT, "row 2 has a quoted cell of several lines"),
        (STRAY_QUOTES.replace(b"\t", b","), COUNT, "--no-quotes"),
        (b'a|b\n1|"x\n2|y"\n', COUNT, "--no-quotes"),
        *[
            (b"a, b\n\nx,y\nx,%b\n" % cell.encode(), ["--derive", "b"], "row 4: in the column 'b'")
            for cell in (" y", "y\xa0", "e\u0301")
        ],
        (b"a\nx \n", ["--derive", "a"], "as trimmed or text, as in --type a=trimmed"),
        (b'a, b\nx, "y"\n', ["--derive", "b", "--type", "b=trimmed"], "space before its quote"),
        (
            b"a\n1\n\nx\n",
            ["--derive", "a", "--type", "a=int"],
            "row 4: in the column 'a', declared int",
        ),
        (b"a\n1\n", ["--derive", "a", "--type", "b=int"], "a field of --derive"),
        (b"a\n1\n", ["--derive", "a", "--type", "a=number"], "unknown type"),
        (b"a\n1\n", ["--kind", "uuid7", "--no-text"], "needs Parquet"),
    ],
)
def test_bad_input_names_the_cause_and_leaves_no_file(data, options, cause):
    assert cause in refusal(data, *options)


def test_nothing_to_derive_from_gives_nothing():
    assert [stamp(data, "--derive", "a") for data in (b"", b"a,b")] == [b"", b"id,a,b"]


def test_declared_cells_have_the_keys_of_their_values():
    data = 'Shop, N, Price, Day\ne\u0301 , 41.0, 1.50, 2024-01-02\n"x",,,\n'.encode()
    types = [f"--type={each}" for each in ("shop=trimmed", "n=int", "price=decimal", "DAY=date")]
    out = stamp(data, "--derive", "shop", "n", "price", "day", "--no-text", *types)
    rows = [("é", 41, Decimal("1.5"), date(2024, 1, 2)), ("x", None, None, None)]
    keys = [int(line.split(b",")[0]) for line in out.splitlines()[1:]]
    assert keys == [int(UnifiedId.derive(*row)) for row in rows]


def test_without_a_header_fields_are_numbers():
    out = stamp(b"x,41\n", "--no-header", "--derive", "2", "1", "--type", "2=int")
    assert out.decode() == f"{UnifiedId.derive(41, 'x')},x,41\n"
