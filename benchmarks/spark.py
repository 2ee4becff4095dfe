"""Spark with two executors, 10 million rows"""

from pyspark.sql import Window
from pyspark.sql import functions as sql

from benchmarks.harness import Peer, calls
from rowkey import Allocator, MemoryStore
from rowkey.spark import with_derived, with_keys
from tests.support.spark import two_executors


def consume(frame):
    frame.write.format("noop").mode("overwrite").save()


def rows():
    orders = Allocator(MemoryStore()).sequence("orders")
    with two_executors() as spark:
        frame = spark.range(0, 10_000_000, 1, 8).selectExpr(
            "xxhash64(id) AS sku", "concat('shop-', id % 9973) AS shop"
        )

        def keyed(kind):
            consume(with_keys(frame, kind))
            for stored in spark.sparkContext._jsc.getPersistentRDDs().values():
                stored.unpersist(False)

        def numbered(order):
            return lambda: consume(
                frame.withColumn("id", sql.row_number().over(Window.orderBy(order)))
            )

        yield from calls(
            "`with_keys`, dense",
            lambda: keyed(orders),
            Peer("`row_number()`, by a column", numbered("sku"), 2),
            Peer("`row_number()`, in input order", numbered(sql.monotonically_increasing_id()), 2),
            rounds=3,
            unit="s",
        )
        yield from calls(
            "`with_keys`, UUIDv7",
            lambda: keyed("uuid7"),
            Peer(
                "`uuid()`, which is not kept", lambda: consume(frame.withColumn("id", sql.uuid()))
            ),
            rounds=2,
            unit="s",
        )
        shops = with_keys(frame.select("shop").distinct().sample(0.8), orders)

        def by_hand():
            new = frame.select("shop").distinct().join(shops, "shop", "left_anti")
            new = new.select(sql.row_number().over(Window.orderBy("shop")).alias("id"), "shop")
            consume(frame.join(shops.union(new), "shop"))

        yield from calls(
            "`with_keys` with `known`",
            lambda: consume(with_keys(frame, orders, known=shops, on="shop")),
            Peer("anti-join, numbering and join, with no order kept", by_hand),
            rounds=1,
            unit="s",
        )
        yield from calls(
            "`with_derived`",
            lambda: consume(with_derived(frame, ["shop", "sku"])),
            Peer(
                "`md5` of joined text",
                lambda: consume(frame.withColumn("id", sql.md5(sql.concat_ws("|", "shop", "sku")))),
            ),
            rounds=2,
            unit="s",
        )
