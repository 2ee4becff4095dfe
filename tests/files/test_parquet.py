import io
import json
import uuid
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import pandas
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rowkey import UnifiedId, derive_uuid
from rowkey._files import parquet
from tests.support.files import COUNT, as_parquet, refusal, stamp


def test_it_keeps_its_types_index_and_compression():
    frame = pandas.DataFrame(
        {"shop": pandas.Categorical(["a", None]), "tags": [[1], []]}, index=["x", "y"]
    )
    data = as_parquet(pa.table(frame), compression="zstd", row_group_size=1)
    out = io.BytesIO(stamp(data, "--derive", "shop"))
    assert pq.read_metadata(out).row_group(1).column(0).compression == "ZSTD"
    keyed = pandas.read_parquet(out)
    assert keyed.pop("id").tolist() == [int(UnifiedId.derive(shop)) for shop in ("a", None)]
    pandas.testing.assert_frame_equal(keyed, frame)
    empty = stamp(as_parquet(pa.table(frame)[:0]), "--kind", "typeid", "--prefix", "a")
    assert pq.read_table(io.BytesIO(empty)).column_names[:2] == ["id", "shop"]
    assert pq.read_table(io.BytesIO(stamp(as_parquet(pa.table({})), *COUNT))).column_names == ["id"]


@pytest.mark.parametrize("names", [[0, 1], pandas.MultiIndex.from_tuples([("a", "b"), ("a", "c")])])
def test_pandas_reads_it_whatever_its_columns_were_called(names):
    out = stamp(as_parquet(pa.table(pandas.DataFrame([[5, 6]], columns=names))), *COUNT)
    assert pandas.read_parquet(io.BytesIO(out)).values.tolist() == [[1, 5, 6]]


@pytest.mark.parametrize(("option", "form"), [([], str), (["--no-text"], lambda id: id.bytes)])
def test_128_bit_keys_are_text_unless_that_is_turned_off(option, form):
    data = as_parquet(pa.table(pandas.DataFrame({"n": [1]})))
    out = stamp(data, "--derive", "n", "--bits", "128", *option)
    assert pandas.read_parquet(io.BytesIO(out))["id"].tolist() == [form(derive_uuid(1))]


def test_every_logical_type_stays_even_if_pyarrow_does_not_know_it():
    values = ["INTERVAL 3 MONTH", "'[1]'::JSON", "uuid()", "TIME '01:02:03'", "'a'::ENUM('a')"]
    values += ["TIMETZ '01:02:03+00'", "MAP {'a': [1]}", "5::UTINYINT", "1.5::DECIMAL(4, 1)"]
    values += ["'POINT (1 2)'::GEOMETRY"]
    if pa.cpp_version_info.major >= 27:  # Version 21 cannot open such a file, and refuses it.
        values += ["{'a': 1}::VARIANT"]
    selected = ", ".join(f"{value} AS c{number}" for number, value in enumerate(values))
    duckdb.sql(f"COPY (SELECT {selected} FROM range(3)) TO 'all.parquet'")
    stamp(Path("all.parquet").read_bytes(), *COUNT, target="out.parquet")

    def seen(name):
        return [
            duckdb.sql(query).fetchall()
            for query in (
                f"SELECT COLUMNS('^c')::text FROM '{name}'",
                f"SELECT name, type, logical_type FROM parquet_schema('{name}') WHERE name != 'id'",
                f"SELECT key, value FROM parquet_kv_metadata('{name}')",
            )
        ]

    assert seen("out.parquet") == seen("all.parquet")
    assert duckdb.sql("SELECT list(id) FROM 'out.parquet'").fetchall() == [([1, 2, 3],)]


@pytest.mark.parametrize("replaced", [[], ["--name", "nested", "--replace-column"]])
def test_keys_of_many_batches_are_one_chunk_that_every_reader_can_filter(replaced, monkeypatch):
    monkeypatch.setattr(parquet, "_MOST_BATCH_ROWS", 70)
    table = pa.table({"a": range(600), "nested": [{"x": 1, "y": [2]}] * 600, "z": range(600)})
    order = [pq.SortingColumn(3)]
    options = {"row_group_size": 400, "write_page_index": True, "sorting_columns": order}
    stamp(as_parquet(table, data_page_version="2.0", **options), *COUNT, *replaced)
    name, group = "nested" if replaced else "id", pq.read_metadata("out").row_group(0)
    assert (group.column(0).statistics.min, group.column(0).statistics.max) == (1, 400)
    assert [each.column_index for each in group.sorting_columns] == ([] if replaced else [4])
    assert pq.read_table("out").drop(name) == (table.drop(name) if replaced else table)
    assert polars.scan_parquet("out").filter(polars.col(name) == 300).collect()["z"].item() == 299
    query = f"SELECT z FROM read_parquet('out') WHERE {name} IN (256, 500)"
    assert duckdb.sql(query).fetchall() == [(255,), (499,)]


@pytest.mark.parametrize(
    ("times", "moment"),
    [
        (pa.array([datetime(9999, 12, 31)]), datetime(9999, 12, 31, tzinfo=UTC)),
        (pa.array([1], pa.timestamp("ns")), pandas.Timestamp(1, tz="UTC")),
    ],
    ids=["far", "fine"],
)
def test_sparks_old_timestamps_stay_so_and_can_be_fields(times, moment):
    options = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    data = as_parquet(pa.table({"t": times}), **options)
    assert "--type t=utc" in refusal(data, "--derive", "t")
    stamp(data, "--derive", "t", "--type", "t=utc", "--text")
    out = pq.ParquetFile("out", coerce_int96_timestamp_unit=times.type.unit)
    assert out.schema.column(1).physical_type == "INT96"
    assert out.read() == pa.table({"id": [UnifiedId.derive(moment)], "t": times})


def with_notes(notes):
    return as_parquet(pa.table({"id": [b"x"], "a": [1]}).replace_schema_metadata(notes))


def test_the_schemas_in_the_footer_gain_the_key_and_lose_the_replaced_column():
    fields = json.dumps({"fields": [{"name": "id", "type": "bytes"}, {"name": "a"}]})
    labels = "org.apache.spark.sql.parquet.row.metadata", "parquet.avro.schema"
    stamp(with_notes(dict.fromkeys(labels, fields) | {"own": "kept"}), *COUNT, "--replace-column")
    for notes in (pq.read_metadata("out").metadata, pq.read_schema("out").metadata):
        spark, avro = (json.loads(notes[label.encode()])["fields"] for label in labels)
        assert [field.get("type") for field in spark + avro] == [
            "long",
            None,
            ["null", "long"],
            None,
        ]
        assert notes[b"own"] == b"kept"


@pytest.mark.parametrize(
    "notes",
    [{"iceberg.schema": "{}"}, {"pandas": "junk"}, {"geo": '{"columns": {"id": {}}}'}],
    ids=range(3),
)
def test_a_schema_that_would_become_false_is_refused(notes):
    assert f"{min(notes)}, that stamp cannot" in refusal(
        with_notes(notes), *COUNT, "--replace-column"
    )


def test_errors_give_the_row_in_the_file_and_the_declaration():
    data = as_parquet(
        pa.table({"n": ["1", "2", "x"], "u": [uuid.uuid4().bytes] * 3}), row_group_size=2
    )
    assert "row 3: in the column 'n'" in refusal(data, "--derive", "n", "--type", "n=int")
    assert "--type u=uuid" in refusal(data, "--derive", "u")
