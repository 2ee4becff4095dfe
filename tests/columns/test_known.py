"""Known rows keep their keys."""

import numpy
import pandas
import polars
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rowkey
from rowkey import Allocator, InvalidValueError, MemoryStore, columns

KNOWN = {"id": [7, 3, 5, 7], "shop": ["a", None, "", "a"], "sku": [1, 2, None, 1]}
TODAY = {"shop": ["b", None, "a", "b", "", None], "sku": [1, 2, 1, 1, None, None]}
LIBRARIES = [polars.DataFrame, pandas.DataFrame, pa.table]
ON = {"shop": "text", "sku": "int"}


def ids(frame):
    return pa.array(frame["id"]).to_pylist()


@pytest.mark.parametrize("make_known", [*LIBRARIES, polars.LazyFrame], ids=range(4))
@pytest.mark.parametrize("make", LIBRARIES, ids=range(3))
def test_new_natural_keys_get_one_key_each_from_one_reservation(make, make_known, keys):
    keyed = columns.with_keys(make(TODAY), keys.sequence("a"), known=make_known(KNOWN), on=ON)
    # The counter was behind the keys that are known, as when another program made those.
    assert ids(keyed) == [8, 3, 7, 8, 5, 9]
    assert pa.array(keyed["shop"]).to_pylist() == TODAY["shop"]
    [stats] = [each for each in rowkey.stats() if each.store == keys.store._where]
    assert (stats.refills, keys.counters()) == (1, {"a": 9})


def test_nothing_new_reserves_nothing_and_nothing_known_is_a_first_load(keys):
    known = polars.DataFrame(KNOWN)
    assert (
        ids(columns.with_keys(known.drop("id"), keys.sequence("a"), known=known, on=ON))
        == KNOWN["id"]
    )
    assert keys.counters() == {}
    nothing = pandas.DataFrame(columns=list(KNOWN))
    first = columns.with_keys(pa.table(TODAY), keys.sequence("a"), known=nothing, on=list(TODAY))
    assert ids(first) == [1, 2, 3, 1, 4, 5]


@pytest.mark.parametrize(
    "options",
    [
        {"kind": "uuid7"},
        {"kind": "uuid7", "text": False},
        {"kind": "typeid", "prefix": "shop"},
        {"kind": "unified"},
    ],
    ids=range(4),
)
@pytest.mark.parametrize("make", LIBRARIES, ids=range(3))
def test_every_kind_keeps_its_keys(make, options):
    known = columns.with_keys(make({"shop": ["a", "b"]}), **options)
    new, old, again = ids(
        columns.with_keys(make({"shop": ["c", "b", "c"]}), known=known, on="shop", **options)
    )
    assert old == ids(known)[1] and new == again and new not in ids(known)


def test_the_keys_of_placeholder_rows_do_not_move_the_counter(keys):
    known = pa.table({"id": [-1, 4, 2**31 - 1], "n": [None, 1, 0]})
    keyed = columns.with_keys(
        pa.table({"n": [0, 2]}), keys.sequence("a", bits=32), known=known, on="n"
    )
    assert ids(keyed) == [2**31 - 1, 5]


def test_keys_that_are_known_as_text_stay_text():
    known = columns.with_keys(pa.table({"n": [1]}), "unified", text=True)
    assert columns.with_keys(known.drop("id"), "unified", known=known, on="n") == known


@pytest.mark.parametrize(
    ("known", "on", "cause"),
    [
        ({"id": [1, 2, 3], "n": [5, 6, 5]}, "n", r"rows 0 and 2 of known .*\(5,\), and two keys"),
        ({"id": [1, 2], "n": ["5", "05"]}, {"n": "int"}, "two keys"),
        ({"id": [1, None], "n": [5, 6]}, "n", "row 1: known has a row with no key"),
        ({"id": [1], "n": ["5"]}, "n", "int values, and text values in known: declare"),
        ({"id": [1], "n": ["x"]}, {"n": "int"}, "row 0: in the column 'n' of known"),
        ({"id": [1.0], "n": [5]}, "n", "floats"),
        ({"key": [1], "n": [5]}, "n", "one column 'id', found 0 among those of known"),
        ({"id": [1], "n": [5]}, None, "go together"),
    ],
    ids=range(8),
)
def test_mistakes_are_refused_before_a_key_is_spent(known, on, cause, keys):
    with pytest.raises(InvalidValueError, match=cause):
        columns.with_keys(pa.table({"n": [5, 9]}), keys.sequence("a"), known=pa.table(known), on=on)
    assert keys.counters() == {}


def by_hand(known, rows):
    keys = {row: number for number, row in enumerate(known, 1)}
    return [keys.setdefault(row, len(keys) + 1) for row in rows]


def by_us(known, rows):
    def table(rows):
        return pa.table(
            [pa.array(each, pa.string()) for each in ([a for a, _ in rows], [b for _, b in rows])],
            ["a", "b"],
        )

    sequence = Allocator(MemoryStore()).sequence("a")
    dimension = columns.with_keys(table(known), sequence)
    return ids(columns.with_keys(table(rows), sequence, known=dimension, on=["a", "b"]))


ROWS = st.tuples(*[st.none() | st.text("ab", max_size=2)] * 2)


@given(st.lists(ROWS, unique=True), st.lists(ROWS))
def test_it_agrees_with_a_dict(known, rows):
    assert by_us(known, rows) == by_hand(known, rows)


def test_it_agrees_with_a_dict_while_its_table_grows():
    numbers = numpy.random.default_rng(1).integers(0, 60_000, 100_000 if rowkey.COMPILED else 5000)
    rows = [(str(number), "x" * (number % 40)) for number in numbers]
    known = list(dict.fromkeys(rows[::3]))
    assert by_us(known, rows) == by_hand(known, rows)
