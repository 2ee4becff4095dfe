import uuid

import pandas
import polars
import pyarrow as pa
import pytest

from rowkey import InvalidValueError, UnifiedId, columns, derive_uuid

DATA = {"shop": ["a", "b", None], "sku": [1, 2, 3]}
each_library = pytest.mark.parametrize(
    "make", [polars.DataFrame, pandas.DataFrame, pa.table, pa.record_batch], ids=range(4)
)


def as_dict(frame):
    return pa.table(frame).to_pydict()


@each_library
def test_the_key_comes_first_in_a_new_frame_of_the_same_type(make, keys):
    frame = make(DATA)
    keyed = columns.with_keys(frame, keys.sequence("a"))
    assert type(keyed) is type(frame)
    assert list(as_dict(keyed).items()) == [("id", [1, 2, 3]), *DATA.items()]
    assert as_dict(frame) == DATA
    assert len(columns.with_keys(frame[:0], "uuid7")) == 0
    texts = columns.with_keys(frame, "typeid", prefix="a", text=True, name="key")
    assert as_dict(texts) == as_dict(texts)
    assert as_dict(texts)["key"][0].startswith("a_")


@each_library
def test_derived_ids_are_the_scalar_ones(make):
    expected = [int(UnifiedId.derive(sku, shop)) for shop, sku in zip(*DATA.values(), strict=True)]
    assert as_dict(columns.with_derived(make(DATA), ["sku", "shop"]))["id"] == expected
    for text, wide in [(None, str(derive_uuid("a"))), (False, derive_uuid("a").bytes)]:
        assert (
            as_dict(columns.with_derived(make(DATA), "shop", bits=128, text=text))["id"][0] == wide
        )


@pytest.mark.parametrize("text", [None, False])
def test_pandas_reads_its_own_files_of_128_bit_keys(text, tmp_path):
    keyed = columns.with_keys(pandas.DataFrame(DATA), "uuid7", text=text)
    keyed.to_parquet(tmp_path / "file")
    assert pandas.read_parquet(tmp_path / "file")["id"].tolist() == keyed["id"].tolist()
    if text is None:
        assert uuid.UUID(keyed.to_csv(index=False).splitlines()[1][:36]).version == 7


def test_pandas_keeps_its_index_and_its_ids_survive_a_null():
    frame = pandas.DataFrame(DATA, index=pandas.Index([7, 7, 5], name="n"))
    keyed = columns.with_derived(frame, "sku")
    assert keyed.index.equals(frame.index)
    joined = pandas.DataFrame({"sku": [1, 9]}).merge(keyed, how="left")
    assert joined["id"].tolist() == [int(UnifiedId.derive(1)), pandas.NA]


@each_library
def test_mistakes_are_refused_before_a_key_is_spent(make, keys):
    with pytest.raises(InvalidValueError, match="'sku' already"):
        columns.with_keys(make(DATA), keys.sequence("a"), name="sku")
    assert keys.counters() == {}
    for fields, cause in [
        (["SKU"], "one column 'SKU', found 0"),
        ({"sku"}, "order matters"),
        (["price"], "'price' holds floats.*as in {'price': 'int'}"),
        ({"sku": "integer"}, "unknown type 'integer': use one of text, trimmed"),
    ]:
        with pytest.raises(InvalidValueError, match=cause):
            columns.with_derived(make(DATA | {"price": [1.0, 2.0, 3.0]}), fields)


def test_a_lazy_frame_is_refused():
    with pytest.raises(InvalidValueError, match="collect"):
        columns.with_keys(polars.LazyFrame(DATA), "uuid7")
