import pickle
import uuid

import pandas
import polars
import pyarrow as pa
import pytest

import rowkey
from rowkey import (
    InvalidValueError,
    KeyCipher,
    PublicIds,
    Snowflake,
    SnowflakeLayout,
    Ulid,
    UnifiedId,
    columns,
)
from rowkey.testing import frozen
from tests.support.arrow import array_of

IDS = [UnifiedId(0), UnifiedId(-1), None, *UnifiedId.many(20)]
NUMBERS = [None if id is None else int(id) for id in IDS]


def each(call, values=IDS):
    return [None if value is None else call(value) for value in values]


@pytest.mark.parametrize(
    "column",
    [
        pa.array([1, *NUMBERS])[1:],
        pa.array(each(lambda id: id.uint64), pa.uint64()),
        pa.chunked_array([["x", *IDS[:3]], IDS[3:]])[1:],
        polars.Series(each(lambda id: f" {id.lower()}\n")),
        pandas.Series(NUMBERS, dtype="Int64"),
        IDS,
    ],
    ids=range(6),
)
def test_any_form_of_unified_ids_gives_the_scalar_results(column):
    assert columns.to_text(column, "unified").to_pylist() == IDS
    assert columns.from_text(column, "unified").to_pylist() == NUMBERS
    assert columns.partition_key(column, 2).to_pylist() == each(lambda id: id.partition_key(2))
    assert columns.partition_number(column, 10).to_pylist() == each(
        lambda id: id.partition_number(10)
    )


def test_any_form_of_128_bit_ids():
    ids = [Ulid.new(), None]
    raw = each(lambda id: id.uuid.bytes, ids)
    for column in (
        raw,
        polars.Series(raw),
        pa.array(raw, pa.binary(16)),
        array_of([ids[0].uuid, None]),
    ):
        assert columns.to_text(column, Ulid).to_pylist() == ids
    texts = pa.array([str(ids[0].uuid).upper(), ids[0].uuid.hex])
    assert columns.from_text(texts, "uuid7").to_pylist() == [raw[0]] * 2


def test_encrypt_and_decrypt():
    cipher = KeyCipher("a secret that is long enough", "orders")
    hidden = columns.encrypt(pa.array(NUMBERS), cipher, text=True)
    assert hidden.to_pylist() == each(cipher.encrypt, NUMBERS)
    for form in (hidden, columns.encrypt(NUMBERS, cipher)):
        assert columns.decrypt(form, cipher).to_pylist() == NUMBERS


def test_times(keys):
    flakes = Snowflake(keys, worker_bits=4)
    with frozen() as clock:
        for kind in ("uuid7", "ulid", "typeid", "sqlserver-comb", flakes):
            for text in (False, True):
                made = columns.generate(kind, 2, text=text).take([0, None])
                assert columns.time(made, kind).to_pylist() == [clock.now, None]
    for layout in ("discord", "sonyflake"):
        assert (
            columns.time([10**17], layout)[0].as_py()
            == SnowflakeLayout.named(layout).decode(10**17).time
        )


def test_empty_and_all_null_columns():
    for values in ([], [None]):
        for arrow_type in (pa.null(), pa.string(), pa.int64()):
            column = pa.array(values, arrow_type)
            assert columns.partition_key(column).to_pylist() == values
            assert columns.from_text(column, "snowflake").to_pylist() == values


@pytest.mark.parametrize(
    ("call", "column", "kind", "cause"),
    [
        (
            columns.from_text,
            pa.array([IDS[3]] * 140_000 + ["DNFPVW1LD2DA4"]),
            "unified",
            "row 140000: 'DNFPVW1LD2DA4'.*position 6",
        ),
        (columns.from_text, pa.array([None, ""]), "ulid", "row 1: ''"),
        (columns.from_text, pa.array([rowkey.TypeId.new("a")]), "typeid", "row 0.*prefix"),
        (columns.from_text, pa.array(["1", "0x10"]), "snowflake", "row 1: '0x10'"),
        (columns.from_text, pa.array(["9" * 19]), "snowflake", "row 0.*must be from"),
        (columns.to_text, pandas.Series([1, None], name="id"), "unified", "'id' holds floats"),
        (columns.to_text, pa.array([b"short"]), "uuid7", "row 0.*16 bytes"),
        (columns.to_text, pa.array([1]), "uuid7", "is int64"),
        (columns.time, array_of([uuid.uuid4()]), "uuid7", "row 0.*not a version 7"),
        (columns.time, pa.array([1, -1]), "snowflake", "row 1.*-1"),
        (columns.time, pa.array([1]), "unified", "hold no time"),
    ],
    ids=range(11),
)
def test_errors_give_the_row_and_the_value(call, column, kind, cause):
    with pytest.raises(InvalidValueError, match=cause) as refusal:
        call(column, kind)
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)


def test_public_ids_are_those_of_the_scalar_calls_and_a_bad_one_is_named():
    old, ids = (PublicIds(secrets, "order") for secrets in (["o" * 16], ["n" * 16, "o" * 16]))
    keys = [None, -(2**63), *range(3000), None]
    texts = columns.encrypt(pa.chunked_array([keys[:7], keys[7:]], pa.int64()), ids).to_pylist()
    assert texts == [None if key is None else ids.encrypt(key) for key in keys]
    texts[5] = old.encrypt(keys[5])
    for column in (texts, pa.array(texts), pa.array(texts).dictionary_encode()):
        assert columns.decrypt(column, ids).to_pylist() == keys
    typo = texts[9][:-1] + "01"[texts[9][-1] == "0"]
    for bad in (typo, "order_41", "41", texts[9].upper()):
        chunks = pa.chunked_array([texts[:5], [*texts[5:20], bad]])
        with pytest.raises(InvalidValueError, match=f"row 20: '{bad}' is not a public id"):
            columns.decrypt(chunks, ids)
    for numbers in ([41], pa.array([41]), [bytes(16)], pa.array([bytes(16)])):
        with pytest.raises(InvalidValueError, match="text"):
            columns.decrypt(numbers, ids)
