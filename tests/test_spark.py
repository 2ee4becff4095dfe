import importlib
import itertools
import os
import shutil
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from rowkey import InvalidValueError, NotShareableError, Snowflake, UnifiedId, columns, derive_uuid
from rowkey._cli import main
from tests.support import warehouse
from tests.support.servers import free_port
from tests.support.spark import two_executors

pyspark = pytest.importorskip("pyspark")

from pyspark.errors import AnalysisException  # noqa: E402
from pyspark.sql import SparkSession  # noqa: E402
from pyspark.sql import functions as sql  # noqa: E402

from rowkey.spark import derive, with_derived, with_keys  # noqa: E402

pytestmark = pytest.mark.xdist_group("spark")

HAS_CONNECT = pyspark.__version__ >= "4"  # Before that, its server was a download of its own.
also_over_connect = pytest.mark.parametrize(
    "spark", ["classic", "connect"] if HAS_CONNECT else ["classic"], indirect=True
)


@pytest.fixture(scope="module")
def cluster():
    if not shutil.which("java"):
        pytest.skip("Java is not installed")
    port = free_port() if HAS_CONNECT else None
    with two_executors(port) as session:
        yield session, port


@pytest.fixture
def spark(cluster, request, monkeypatch):
    session, port = cluster
    if getattr(request, "param", "classic") == "classic":
        yield session
        return
    pytest.importorskip("grpc_status")
    monkeypatch.setenv("SPARK_CONNECT_MODE_ENABLED", "1")
    yield (remote := SparkSession.builder.remote(f"sc://127.0.0.1:{port}").create())
    remote.stop()


def shuffled(spark):
    """A frame whose rows land elsewhere each time that it is computed."""
    anywhere = sql.expr("java_method('java.lang.Math', 'random')")
    return spark.range(2000).toDF("n").repartition(5, anywhere)


@also_over_connect
def test_derived_ids_are_the_scalar_ones(spark):
    # In that zone, this time comes twice.
    spark.conf.set("spark.sql.session.timeZone", "Europe/Berlin")
    values = {
        "'é'": "é",
        f"{2**62 + 1}L": 2**62 + 1,
        "TIMESTAMP '2024-10-27 01:30:00.000001Z'": datetime(2024, 10, 27, 1, 30, 0, 1, UTC),
        "TIMESTAMP '9999-12-31 00:00:00Z'": datetime(9999, 12, 31, tzinfo=UTC),
        "DATE '1066-10-14'": date(1066, 10, 14),
        "0.00000001BD": Decimal("1e-8"),
        "X'FF00'": b"\xff\0",
        "true": True,
    }
    typed = {
        "1.0E7D": ("int", 10**7),
        "0.1F": ("decimal", Decimal("0.1")),
        "TIMESTAMP_NTZ '2024-03-31 02:30:00'": ("utc", datetime(2024, 3, 31, 2, 30, tzinfo=UTC)),
    }
    chosen = (f"if(id = 0, {each}, NULL) AS `a.{n}`" for n, each in enumerate([*values, *typed]))
    frame = spark.range(0, 2, 1, 1).selectExpr(*chosen)
    types = [None] * len(values) + [name for name, _ in typed.values()]
    keyed = with_derived(frame, dict(zip(frame.columns, types, strict=True)), bits=128)
    assert keyed.columns == ["id", *frame.columns]
    found = keyed.select(
        "id",
        derive(*frame.columns, types=types),
        derive("a.0", sql.lit(5) + 1, bits=128, text=False),
    )
    rows = [[*values.values(), *(part for _, part in typed.values())], [None] * len(types)]
    assert list(map(tuple, found.collect())) == [
        (str(derive_uuid(*row)), int(UnifiedId.derive(*row)), derive_uuid(row[0], 6).bytes)
        for row in rows
    ]
    spark.conf.unset("spark.sql.session.timeZone")


@also_over_connect
def test_known_rows_keep_their_keys_as_in_a_frame(spark, keys):
    rows = spark.range(0, 60, 1, 3).selectExpr("id AS n", "nullif(id * 7 % 11, 0) AS sku")
    known = spark.sql("VALUES (20, '3'), (9, NULL), (20, '03') AS t(id, sku)")
    keyed = with_keys(rows, keys.sequence("a"), known=known, on={"sku": "int"})
    frames = (each.toPandas() for each in (rows, known))
    same = columns.with_keys(
        next(frames), keys.sequence("b"), known=next(frames), on={"sku": "int"}
    )
    assert [(row.id, row.n) for row in keyed.collect()] == list(zip(same.id, same.n, strict=True))
    assert keys.counters() == {"a": 29, "b": 29}
    with pytest.raises(InvalidValueError, match="int values, and text values in known"):
        with_keys(rows, "uuid7", known=known, on="sku")
    with pytest.raises(InvalidValueError, match=r"two keys, \(1, 2\)"):
        with_keys(
            rows, keys.sequence("a"), known=spark.sql("VALUES (1, 5), (2, 5) AS t(id, n)"), on="n"
        )


def test_a_platform_may_hide_its_settings_and_have_no_checkpoints(spark, tmp_path, monkeypatch):
    def refuse(*arguments):
        raise AnalysisException("[NOT_SUPPORTED_WITH_SERVERLESS] as that platform says")

    def pin(frame):
        frame.write.parquet(path := str(tmp_path / str(next(numbers))))
        return spark.read.parquet(path)

    frame, numbers, options = (
        spark.sql("VALUES (1), (2) AS t(n)"),
        itertools.count(),
        {"prefix": "a"},
    )
    monkeypatch.setattr(type(frame), "localCheckpoint", refuse)
    get = spark.conf.get
    monkeypatch.setattr(
        type(spark.conf),
        "get",
        lambda _, key, *rest: (get if ".sql." in key else refuse)(key, *rest),
    )
    with pytest.raises(InvalidValueError, match="pass pin="):
        with_keys(frame, "uuid7")
    known = with_keys(frame.limit(1), "typeid", pin=pin, **options)
    old, new = with_keys(frame, "typeid", known=known, on="n", pin=pin, **options).collect()
    assert (old, new.id[:2]) == (known.first(), "a_") and new.id != old.id


def test_the_warehouse_example(spark, keys, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(warehouse.EXAMPLE)
    for day in warehouse.DAYS:
        importlib.import_module("load_spark").load(spark, day, tmp_path, keys.sequence("a"))
    warehouse.check(tmp_path)


def test_spark_reads_all_of_its_own_files_after_stamp(spark, tmp_path):
    source, target = str(tmp_path / "in"), str(tmp_path / "out")
    chosen = (
        "id AS n",
        "id % 2 AS odd",
        "TIMESTAMP '9999-12-31 00:00:00Z' AS t",
        "map('a', id) AS m",
    )
    writer = spark.range(0, 20_000, 1, 1).selectExpr(*chosen).write.partitionBy("odd")
    writer.option("parquet.block.size", 30_000).parquet(source)
    fields = ["--derive", "n", "odd", "t", "--type=odd=int", "--type=t=utc"]
    assert main(["stamp", source, target, *fields]) == 0
    # Each part of a file reads the row groups whose middle it holds.
    spark.conf.set("spark.sql.files.maxPartitionBytes", 100_000)
    stamped = spark.read.parquet(target)
    right = (stamped.id == derive("n", "odd", "t")) & (stamped.m["a"] == stamped.n)
    assert stamped.where(right & (sql.year("t") == 9999)).count() == 20_000
    spark.conf.unset("spark.sql.files.maxPartitionBytes")


def test_dense_keys_stay_with_their_rows_through_a_retry_and_a_second_evaluation(
    spark, keys, tmp_path
):
    keys.advance("a", past=100)
    marker = str(tmp_path / "failed")

    @sql.udf("long")
    def fail_once(n):
        if n == 1500 and not os.path.exists(marker):
            os.mkdir(marker)
            raise RuntimeError("this task must be retried")
        return n

    keyed = with_keys(shuffled(spark).select(fail_once("n").alias("n")), keys.sequence("a"))
    pairs = dict(keyed.collect())
    assert os.path.exists(marker)
    assert (sorted(pairs), sorted(pairs.values())) == (list(range(101, 2101)), list(range(2000)))
    assert dict(keyed.orderBy("n").collect()) == pairs
    assert (keys.counters(), keyed.rdd.getNumPartitions()) == ({"a": 2100}, 5)
    assert with_keys(spark.range(0).toDF("n"), keys.sequence("a")).count() == 0


def test_generated_keys_stay_too(spark, keys, tmp_path):
    spark.sparkContext.setCheckpointDir(str(tmp_path))
    for kind, options in [("ulid", {}), (Snowflake(keys), {"reliable": True})]:
        keyed = with_keys(shuffled(spark), kind, **options)
        assert len(pairs := dict(keyed.collect())) == 2000
        assert dict(keyed.collect()) == pairs


def test_a_lost_checkpoint_raises_rather_than_give_other_keys(spark, keys):
    keyed = with_keys(shuffled(spark), keys.sequence("a"))
    for stored in spark.sparkContext._jsc.getPersistentRDDs().values():
        stored.unpersist(True)
    with pytest.raises(Exception, match=r"Checkpoint block \S+ not found"):
        keyed.collect()


def test_what_cannot_be_kept_stable_is_refused_on_the_driver(spark):
    frame = spark.range(1).selectExpr("id AS n", "1.5D AS price", "array(1) AS tags")
    for call, cause in [
        (lambda: with_keys(spark.readStream.format("rate").load(), "uuid7"), "stream"),
        (lambda: with_keys(frame, "uuid7", name="N"), "already"),
        (lambda: with_keys(frame, "snowflake"), "need a store"),
        (lambda: with_derived(frame, "price"), "'price' holds floats"),
        (lambda: with_derived(frame, "tags"), "'tags' is array<int>"),
    ]:
        with pytest.raises(InvalidValueError, match=cause):
            call()
    with pytest.raises(NotShareableError):
        with_keys(frame, Snowflake(worker=1))
