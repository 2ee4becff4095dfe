import uuid
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy
import pandas
import polars
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rowkey import InvalidValueError, UnifiedId, columns, derive_uuid
from tests.support.arrow import array_of

TEXTS = ["", "a", None, "twelve bytes", "thirteen byte", "é" * 40]
BYTES = [text and text.encode() for text in TEXTS[1:]] + [b""]
TIMES = [datetime(2024, 2, 29, 1, 2, 3, tzinfo=UTC), None, datetime(1901, 1, 1, tzinfo=UTC)]
FINE_TIMES = [datetime(1969, 12, 31, 23, 59, 59, 250_000, tzinfo=UTC)]
IDS = [uuid.UUID(int=5), None]
CASES = [
    *[
        (TEXTS, each)
        for each in (
            pa.string(),
            pa.large_string(),
            pa.string_view(),
            pa.dictionary(pa.int8(), pa.string()),
            pa.run_end_encoded(pa.int32(), pa.string()),
        )
    ],
    *[(BYTES, each) for each in (pa.binary(), pa.large_binary(), pa.binary_view())],
    *[([0, -128, None, 127], each) for each in (pa.int8(), pa.int16(), pa.int32(), pa.int64())],
    *[
        (TIMES, pa.timestamp(unit, zone))
        for unit, zone in [("s", "UTC"), ("ms", "+05:30"), ("ns", "Asia/Tokyo")]
    ],
    *[(FINE_TIMES, pa.timestamp(unit, "UTC")) for unit in ("ms", "us", "ns")],
    *[([date(1969, 1, 1), None, date(2024, 1, 1)], each) for each in (pa.date32(), pa.date64())],
    *[
        ([Decimal("1.5"), None, Decimal(-100), Decimal(0)], each)
        for each in (
            pa.decimal32(9, 1),
            pa.decimal64(9, 2),
            pa.decimal128(9, 1),
            pa.decimal256(50, 9),
        )
    ],
    *[
        ([Decimal(number), None], pa.decimal128(38))
        for number in (2**63 - 1, -(2**63), 2**63, -(2**63) - 1, 2**64)
    ],
    ([bytes(16), b"", None], pa.binary()),
    ([Decimal("1E-30"), Decimal("-1.25E-9")], pa.decimal128(38, 35)),
    ([Decimal("1.2E+7")], pa.decimal128(9, -3)),
    ([0, 2**32 - 1], pa.uint32()),
    ([1, 2**64 - 1, None], pa.uint64()),
    ([True, None, False], pa.bool_()),
    ([b"ab", None], pa.binary(2)),
    (IDS, pa.uuid()),
    ([None, None], pa.null()),
]


def scalar(*lists):
    return [int(UnifiedId.derive(*row)) for row in zip(*lists, strict=True)]


@pytest.mark.parametrize(("values", "arrow_type"), CASES, ids=[str(each) for _, each in CASES])
def test_every_type_gives_the_scalar_value_whole_sliced_and_chunked(values, arrow_type):
    values = values * 5
    array = array_of(values, arrow_type)
    chunked = pa.chunked_array([array[:1], array[1:1], array[1:]])
    assert columns.derive(array, chunked, values).to_pylist() == scalar(values, values, values)
    assert columns.derive(array[3:]).to_pylist() == scalar(values[3:])
    assert columns.derive(chunked, bits=128, text=True).to_pylist() == [
        str(derive_uuid(each)) for each in values
    ]
    assert (
        len(columns.derive(array[:0])) == len(columns.derive(pa.chunked_array([], arrow_type))) == 0
    )


@given(st.lists(st.tuples(st.none() | st.text(), st.none() | st.integers(-(2**63), 2**63 - 1))))
def test_random_rows_agree_with_the_scalar_call(rows):
    texts, numbers = [row[0] for row in rows], [row[1] for row in rows]
    derived = columns.derive(
        polars.Series(texts, dtype=polars.String), pa.array(numbers, pa.int64())
    )
    assert derived.to_pylist() == scalar(texts, numbers)


@given(st.lists(st.integers(-(2**63), 2**63 - 1)), st.integers(-5, 30))
def test_random_decimals_agree_with_the_scalar_call(units, scale):
    numbers = [Decimal(f"{each}e{-scale}") for each in units]
    assert columns.derive(pa.array(numbers, pa.decimal128(38, scale))).to_pylist() == scalar(
        numbers
    )


def test_many_batches_and_many_view_buffers():
    texts = [f"{number:>{number % 30}}" for number in range(140_000)]
    series = polars.Series(texts).reverse()
    assert columns.derive(series, numpy.arange(140_000))[::997].to_pylist() == scalar(
        texts[::-997], range(0, 140_000, 997)
    )


@pytest.mark.parametrize(
    ("column", "values"),
    [
        (polars.Series(TEXTS, dtype=polars.Categorical), TEXTS),
        (polars.Series(TIMES), TIMES),
        (polars.Series([1, 2**100, None], dtype=polars.Int128), [1, 2**100, None]),
        (polars.Series(IDS, dtype=polars.Object), IDS),
        (pandas.Series(TEXTS), TEXTS),
        (pandas.Series(TEXTS, dtype="category"), TEXTS),
        (pandas.Series([2**62 + 1, None], dtype="Int64"), [2**62 + 1, None]),
        (
            pandas.Series([2**62 + 1, numpy.nan, "a", b"a", Decimal(1), *IDS], dtype=object),
            [2**62 + 1, None, "a", b"a", Decimal(1), *IDS],
        ),
        (pandas.Series(TIMES), TIMES),
        (pandas.Series([moment := pandas.Timestamp(1, tz="UTC")]), [moment]),
        (numpy.array(["a", "bc"]), ["a", "bc"]),
        (pandas.Series([numpy.nan] * 2), [None] * 2),
        (pandas.Series([pandas.NaT]), [None]),
    ],
    ids=range(13),
)
def test_the_library_does_not_matter(column, values):
    assert columns.derive(column).to_pylist() == scalar(values)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ([pandas.Series([1, None], name="shop")], r"'shop' holds floats.*types=\['int'\]"),
        ([[1, 2], pa.array([datetime(2024, 1, 1)] * 2)], r"2 holds naive times.*\[None, 'utc'\]"),
        ([[None, datetime(2024, 1, 1)]], r"row 1: .*naive time.*\['utc'\]"),
        ([pa.array([None, bytes(16)])], "16 bytes.*as uuid or bytes"),
        ([pa.array([bytes(16)], pa.binary(16))], "16 bytes"),
        ([[bytes(16)]], "16 bytes"),
        ([pa.array([[1]])], "is list"),
        ([[1, 2.5]], "row 1: in column 1, 2.5.*float.*declare"),
        ([[1], [1, 2]], "differ in length"),
        ([], "at least one"),
        (["text"], "not str"),
    ],
    ids=range(11),
)
def test_bad_columns_are_refused_by_name(arrays, cause):
    with pytest.raises(InvalidValueError, match=cause):
        columns.derive(*arrays)


@pytest.mark.parametrize(
    ("values", "arrow_type", "blank"),
    [
        ([" a", None, "é" * 20], pa.string(), "\u2003 "),
        (["a", None, "b" * 20], pa.string_view(), ""),
        ([b"\0", None], pa.large_binary(), b""),
        ([-1, None, 65], pa.int8(), 0),
        ([2**64 - 1, None], pa.uint64(), 0),
        (IDS, pa.uuid(), uuid.UUID(int=0)),
    ],
    ids=range(6),
)
def test_fnv1a_agrees_with_the_scalar_call_and_refuses_the_same(values, arrow_type, blank):
    expected = [value and UnifiedId.fnv1a(value) for value in values]
    assert columns.fnv1a(array_of(values, arrow_type), text=True).to_pylist() == expected
    assert columns.fnv1a(values).to_pylist() == [id and int(id) for id in expected]
    with pytest.raises(InvalidValueError, match=f"row {len(values)}: .*cannot hash"):
        columns.fnv1a(array_of([*values, blank], arrow_type))
