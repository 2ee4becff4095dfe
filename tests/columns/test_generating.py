import uuid

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from rowkey import COMPILED, Comb, InvalidValueError, Snowflake, TypeId, columns
from rowkey._keys.kinds import kind_of
from rowkey.testing import frozen


class UserId(TypeId, prefix="user"):
    pass


@pytest.fixture(
    params=[
        "unified",
        "comb",
        "sqlserver-comb",
        "uuid7",
        "ulid",
        UserId,
        Comb(1, 256),
        "sequence",
        "snowflake",
    ],
    ids=str,
)
def kind(request, keys):
    return {"sequence": keys.sequence("a"), "snowflake": Snowflake(keys)}.get(
        request.param, request.param
    )


def test_stored_keys_and_their_text_agree_with_the_scalar_types(kind):
    stored, row = columns.generate(kind, 300), kind_of(kind).type
    assert stored.type == (pa.int64() if row.width == 8 else pa.binary(16))
    ids = [
        row.from_stored(value if row.width == 8 else uuid.UUID(bytes=value))
        for value in stored.to_pylist()
    ]
    assert columns.to_text(stored, kind).to_pylist() == list(map(str, ids))
    texts = columns.generate(kind, 300, text=True)
    assert [str(row.parse(text)) for text in texts.to_pylist()] == texts.to_pylist()
    assert columns.to_text(columns.from_text(texts, kind), kind).equals(texts)
    assert len(columns.generate(kind, 0)) == len(columns.generate(kind, 0, text=True)) == 0


@pytest.mark.parametrize("text", [False, True])
def test_keys_made_on_several_threads_still_rise(text):
    made = columns.generate("uuid7", 140_000, text=text)
    made.validate(full=True)
    assert pc.all(pc.less(made[:-1], made[1:])).as_py()


def test_a_sequence_gives_dense_keys_from_one_reservation(keys):
    assert columns.generate(keys.sequence("a"), 140_000).to_pylist() == list(range(1, 140_001))
    assert keys.counters() == {"a": 140_000}


def test_a_seed_repeats_a_large_column():
    def draw():
        with frozen(seed=1):
            return columns.generate("unified", 140_000)

    assert draw().equals(draw())


def test_text_past_2_gb():
    rows = 24_000_000 if COMPILED else 100  # Uncompiled, the full size would take minutes.
    texts = columns.generate("typeid", rows, text=True, prefix="a" * 63)
    assert texts.nbytes > 2**31 or not COMPILED
    stored = columns.from_text(texts, "typeid", prefix="a" * 63)
    assert stored[-1].as_py() == TypeId(texts[-1].as_py()).uuid.bytes
    assert columns.derive(texts)[-1] == columns.derive([texts[-1].as_py()])[0]


@pytest.mark.parametrize(
    ("kind", "count", "cause"),
    [
        ("snowflake", 1, "need a store"),
        ("uuid9", 1, "unknown kind"),
        ("ulid", -1, "rows"),
        ("ulid", 2**40, "rows"),
        (5, 1, "not int"),
    ],
)
def test_bad_arguments_are_refused(kind, count, cause):
    with pytest.raises(InvalidValueError, match=cause):
        columns.generate(kind, count)
