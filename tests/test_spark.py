import os
import shutil
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from rowkey import InvalidValueError, NotShareableError, Snowflake, UnifiedId, derive_uuid
from tests.support.spark import two_executors

sql = pytest.importorskip("pyspark.sql.functions")

from rowkey.spark import with_derived, with_keys  # noqa: E402

pytestmark = pytest.mark.xdist_group("spark")


@pytest.fixture(scope="module")
def spark():
    if not shutil.which("java"):
        pytest.skip("Java is not installed")
    with two_executors() as session:
        yield session


def shuffled(spark):
    """A frame whose rows land elsewhere each time that it is computed."""
    anywhere = sql.expr("java_method('java.lang.Math', 'random')")
    return spark.range(2000).toDF("n").repartition(5, anywhere)


def test_derived_ids_are_the_scalar_ones(spark):
    rows = [("a", 2**62 + 1, datetime(2024, 1, 2, tzinfo=UTC), Decimal("1.50")), (None,) * 4]
    frame = spark.createDataFrame(rows, "`a.b` string, n long, t timestamp, d decimal(9,2)")
    both = with_derived(with_derived(frame, frame.columns), frame.columns, name="wide", bits=128)
    assert both.columns == ["wide", "id", *frame.columns]
    expected = [(derive_uuid(*row).bytes, int(UnifiedId.derive(*row))) for row in rows]
    assert [(bytes(row.wide), row.id) for row in both.collect()] == expected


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
    for kind, options in [("ulid", {"text": True}), (Snowflake(keys), {"reliable": True})]:
        keyed = with_keys(shuffled(spark), kind, **options)
        assert len(pairs := dict(keyed.collect())) == 2000
        assert dict(keyed.collect()) == pairs


def test_a_lost_checkpoint_raises_rather_than_give_other_keys(spark, keys):
    keyed = with_keys(shuffled(spark), keys.sequence("a"))
    for stored in spark.sparkContext._jsc.getPersistentRDDs().values():
        stored.unpersist(True)
    with pytest.raises(Exception, match="CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND"):
        keyed.collect()


def test_what_cannot_be_kept_stable_is_refused_on_the_driver(spark):
    frame = spark.range(1).selectExpr("id AS n", "1.5D AS price")
    for call, cause in [
        (lambda: with_keys(spark.readStream.format("rate").load(), "uuid7"), "stream"),
        (lambda: with_keys(frame, "uuid7", name="N"), "already"),
        (lambda: with_keys(frame, "snowflake"), "need a store"),
        (lambda: with_derived(frame, "price"), "'price' holds floats"),
    ]:
        with pytest.raises(InvalidValueError, match=cause):
            call()
    with pytest.raises(NotShareableError):
        with_keys(frame, Snowflake(worker=1))
