"""A declared field has one key, however a reader typed it."""

import io
import re
import struct
import uuid
from datetime import UTC, date, datetime
from decimal import Decimal

import duckdb
import numpy
import pandas
import polars
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
import xxhash
from hypothesis import given, settings
from hypothesis import strategies as st

from rowkey import InvalidValueError, UnifiedId, columns
from rowkey.columns._cells import TYPES
from tests.support.arrow import array_of

ID = uuid.UUID("0190163d-8694-739b-aea5-966c26f8ad91")
DAY, MOMENT = date(2024, 1, 2), datetime(2024, 1, 2, 3, 4, 5)
# A declared type, the part that is meant, and the values that stand for it.
SAME = [
    ("text", "41", ["41", 41, 41.0, Decimal("41.00"), b"41"]),
    ("text", " e\u0301", [" e\u0301"]),
    ("text", "", [""]),
    ("text", str(ID), [ID]),
    ("text", "2024-01-02", [DAY]),
    ("trimmed", "é b", ["é b", "\xa0e\u0301 b\t", "\u3000é b"]),
    ("trimmed", "가", ["\u1100\u1161"]),
    ("trimmed", "41", ["41\x85", 41, 41.0]),
    ("int", 41, [41, 41.0, Decimal("41.00"), "41", " +041 ", "41.0", "4.1e1", numpy.float32(41)]),
    ("int", -5, ["-5", -5.0]),
    ("int", 2**53 - 1, [float(2**53 - 1)]),
    ("int", 2**70, [str(2**70), Decimal(2**70)]),
    ("decimal", Decimal(41), [41, 41.0, Decimal("41.00"), "41", "041.000", "0.41E+2"]),
    ("decimal", Decimal("-0.1"), [-0.1, "-.1", "-0.10", numpy.float32(-0.1)]),
    ("decimal", Decimal(0), [-0.0, "-0", "0.00", 0]),
    ("decimal", Decimal("1e-7"), [1e-7, "0.0000001"]),
    ("bool", True, [True, 1, 1.0, "TRUE", "t", "Yes", "1", Decimal(1), numpy.True_]),
    ("bool", False, [False, 0, "false", "N", "0.0"]),
    ("uuid", ID, [ID, ID.bytes, str(ID), ID.hex.upper(), f"{{{ID}}}", str(ID).encode()]),
    ("bytes", ID.bytes, [ID.bytes, ID]),
    ("bytes", "é ".encode(), ["é ", "é ".encode()]),
    ("date", DAY, [DAY, "2024-01-02", "2024/01/02", 20240102, "2024-01-02 00:00:00"]),
    ("date", DAY, [datetime(2024, 1, 2), datetime(2024, 1, 2, tzinfo=UTC)]),
    ("utc", MOMENT.replace(tzinfo=UTC), [MOMENT, MOMENT.replace(tzinfo=UTC), str(MOMENT)]),
    ("utc", MOMENT.replace(tzinfo=UTC), ["2024-01-02T05:04:05+02:00", f"{MOMENT}.000 UTC"]),
    ("utc", datetime(2024, 1, 2, tzinfo=UTC), [DAY, "2024-01-02"]),
    ("utc", pandas.Timestamp(1, tz="UTC"), ["1970-01-01 00:00:00.000000001"]),
    *[(name, None, ["", None, float("nan"), b""]) for name in TYPES if name != "text"],
    *[(name, None, ["NaN"]) for name in ("int", "decimal", "float")],
    *[(name, None, [" "]) for name in TYPES if name not in ("text", "bytes")],
]


def forms(value):
    """A column of it beside a null: of objects, and as Arrow, Polars and pandas type it."""
    array = array_of([value, None])
    found = [[value, None], array, array.dictionary_encode() if isinstance(value, str) else array]
    return (
        found if isinstance(value, uuid.UUID) else [*found, polars.Series(array), array.to_pandas()]
    )


@pytest.mark.parametrize(("name", "part", "values"), SAME, ids=[name for name, *_ in SAME])
def test_every_spelling_has_the_key_of_the_scalar_call(name, part, values):
    key, null = int(UnifiedId.derive(part)), int(UnifiedId.derive(None))
    assert columns.derive(values, types=[name]).to_pylist() == [key] * len(values)
    for value in values:
        for column in forms(value):
            assert columns.derive(column, types=[name]).to_pylist() == [key, null], column


@pytest.mark.parametrize(
    ("number", "values"),
    [
        (41.0, [41, 41.0, "41", "4.1E1", Decimal("41.00")]),
        (0.1, [0.1, "0.1", Decimal("0.1"), numpy.float32(0.1)]),
        (0.0, [-0.0, "-0", 0]),
        (float("-inf"), ["-Infinity", "-inf", float("-inf")]),
    ],
)
def test_a_float_has_a_tag_of_its_own(number, values):
    key = UnifiedId(xxhash.xxh64_intdigest(b"f" + struct.pack("<d", number)))
    for value in values:
        for column in forms(value):
            assert columns.derive(column, types=["float"], text=True)[0].as_py() == key, column


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        *[("int", each, "whole number") for each in (41.5, "41.5", Decimal("0.1"), "1e999")],
        *[("int", each, "a number") for each in ("0x1F", "1_0", "1,234", "٤١", True, DAY)],
        *[("int", each, "float may have rounded") for each in (2.0**53, numpy.float32(2**24))],
        ("int", "1.23457E+11", "spreadsheet"),
        ("decimal", 0.1 + 0.2, "float may have rounded"),
        ("decimal", float("inf"), "float may have rounded"),
        ("decimal", "1,5", "decimal point"),
        ("float", "1e999", "range"),
        *[("text", each, "one spelling") for each in (1.5, True, MOMENT)],
        ("text", b"\xff", "not UTF-8"),
        *[("bool", each, "true or false") for each in (2, "maybe")],
        *[("uuid", each, "UUID") for each in ("0190163d", 7)],
        ("bytes", 7, "expected bytes"),
        *[("date", each, "midnight") for each in (MOMENT, str(MOMENT))],
        ("date", "01/02/2024", "year first"),
        ("date", "2023-02-29", "range"),
        ("utc", "2024-01-02 03:04:61", "second"),
    ],
)
def test_a_cell_that_does_not_fit_is_an_error_with_its_row(name, value, cause):
    array = pa.array([None, None, value])
    for column in ([None, None, value], pa.chunked_array([array[:1], array[1:]])):
        with pytest.raises(
            InvalidValueError, match=f"^row 2: in column 1, declared {name}, .*{cause}"
        ):
            columns.derive(column, types=[name])


TIMES = r"[12]\d{3}-[01]\d-[0-3]\d([T ][0-2]\d:[05]0:[056]0(\.5)?(Z|[+-][012]\d(:?[036]0)?)?)?"
CELLS = [
    st.text("019.-+e x", max_size=6),
    st.text(" a\xa0\u0301é\x85\u2003", max_size=4),
    st.from_regex(re.compile(TIMES, re.ASCII), fullmatch=True),
    st.integers(-(2**63), 2**63 - 1),
    st.floats() | st.integers(-(2**54), 2**54).map(float),
    st.builds(
        lambda units, scale: units / 10**scale, st.integers(-(10**16), 10**16), st.integers(0, 12)
    ),
    st.decimals(-(10**25), 10**25, places=3),
    st.datetimes() | st.dates().map(lambda day: datetime.combine(day, datetime.min.time())),
    st.binary(max_size=2),
]


def outcome(column, name):
    try:
        return columns.derive(column, types=[name])[0]
    except InvalidValueError:
        return "refused"


@settings(max_examples=600)
@given(st.one_of(CELLS))
def test_the_quick_ways_agree_with_the_definition(value):
    for name in TYPES:
        # A list of mixed classes is read cell by cell.
        assert outcome(pa.array([value]), name) == outcome([value, numpy.float64("nan")], name), (
            name
        )


def test_a_csv_has_the_same_keys_in_every_reader():
    data = b"n,price,day,at,ok,shop\n41,1.50,2024-01-02,2024-01-02 03:04:05,true, a\n,,,,,\n"
    fields = dict(
        zip(
            ["n", "price", "day", "at", "ok", "shop"],
            ["int", "decimal", "date", "utc", "bool", "trimmed"],
            strict=True,
        )
    )
    rows = [(41, Decimal("1.5"), DAY, MOMENT.replace(tzinfo=UTC), True, "a"), (None,) * 6]
    for frame in (
        pandas.read_csv(io.BytesIO(data)),
        pandas.read_csv(io.BytesIO(data), parse_dates=["day", "at"]),
        polars.read_csv(data, try_parse_dates=True),
        polars.read_csv(data, infer_schema=False),
        pyarrow.csv.read_csv(pa.BufferReader(data)),
    ):
        keys = pa.table(columns.with_derived(frame, fields, text=True))["id"].to_pylist()
        assert keys == [UnifiedId.derive(*row) for row in rows]


def test_a_parquet_uuid_has_one_key_in_every_reader(tmp_path):
    pq.write_table(pa.table({"u": array_of([ID])}), path := tmp_path / "u", store_schema=False)
    for frame in (
        pq.read_table(path),
        polars.read_parquet(path),
        pandas.read_parquet(path),
        pa.table(duckdb.read_parquet(str(path))),
    ):
        keys = columns.with_derived(frame, {"u": "uuid"}, text=True)
        assert pa.array(keys["id"]).to_pylist() == [UnifiedId.derive(ID)]


@pytest.mark.parametrize(
    "far", [pa.array([2**30], pa.date32()), pa.array([2**62], pa.timestamp("s"))]
)
def test_a_time_that_python_cannot_hold_is_our_error(far):
    with pytest.raises(InvalidValueError, match="years 1 to 9999"):
        columns.derive(far, types=["text"])
