import polars as pl
import pytest

from rowkey import InvalidValueError, UnifiedId, columns, derive_uuid
from rowkey.polars import derive

FRAME = pl.DataFrame({"shop": ["a", None, "b"], "^sku$": ["1", "2", "x"], "n": [1, 2, 3]})
each_engine = pytest.mark.parametrize("engine", ["in-memory", "streaming"])


@each_engine
def test_the_expression_has_the_scalar_values(engine):
    query = FRAME.lazy().select(
        derive("shop", pl.col("n") * 2, pl.lit("web")),
        typed=derive({"shop": None, "n": "text"}, text=True),
        wide=derive(pl.col("n") / 1, types=["int"], bits=128),
        raw=derive("^sku$", bits=128, text=False),
    )
    assert query.collect_schema().dtypes() == [pl.Int64, pl.String, pl.String, pl.Binary]
    assert query.collect(engine=engine).rows() == [
        (
            int(UnifiedId.derive(shop, 2 * n, "web")),
            UnifiedId.derive(shop, str(n)),
            str(derive_uuid(n)),
            derive_uuid(sku).bytes,
        )
        for shop, sku, n in FRAME.rows()
    ]
    assert FRAME.lazy().head(0).select(derive("n", pl.lit(1))).collect(engine=engine).is_empty()


@each_engine
def test_a_lazy_frame_stays_lazy_and_filters_run_first(engine):
    fields = {"shop": "text", "^sku$": "int"}
    lazy = columns.with_derived(FRAME.lazy(), fields)
    keyed = lazy.filter(pl.col("n") < 3).collect(engine=engine)
    assert keyed.equals(columns.with_derived(FRAME[:2], fields))
    with pytest.raises(InvalidValueError, match=r"^in the column '\^sku\$', declared int, 'x'"):
        lazy.collect(engine=engine)


def test_it_works_within_groups():
    grouped = FRAME.group_by(pl.col("n") % 2, maintain_order=True).agg(derive("shop", text=True))
    assert grouped["id"].to_list() == [list(map(UnifiedId.derive, each)) for each in ("ab", [None])]


def test_a_stream_is_derived_a_batch_at_a_time(tmp_path, monkeypatch):
    from rowkey.columns import _lazy

    sizes, rows = [], 1_000_000

    def count_rows(parts, given, bits, text):
        sizes.append(len(given[0]))
        return given[0].to_arrow()

    monkeypatch.setattr(_lazy, "derive_parts", count_rows)
    pl.select(n=pl.int_range(rows)).write_parquet(tmp_path / "in", row_group_size=50_000)
    columns.with_derived(pl.scan_parquet(tmp_path / "in"), "n").sink_parquet(tmp_path / "out")
    assert sum(sizes) == rows and max(sizes) <= rows // 4


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: derive(), "at least one"),
        (lambda: derive("n", types=["int", "int"]), "for each of 1"),
        (lambda: derive("n", bits=32), "64 or 128"),
        (lambda: derive(5), "name or an expression"),
        (lambda: FRAME.select(derive(pl.all())), "one by one"),
        (lambda: FRAME.select(derive(pl.col("n") / 2)), r"field 1 holds floats.*types=\['int'\]"),
    ],
    ids=range(6),
)
def test_mistakes_are_named(make, cause):
    with pytest.raises(InvalidValueError, match=cause):
        make()
