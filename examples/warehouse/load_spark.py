"""Load days of sales with Spark, from text."""

from functools import partial

from pyspark.sql import SparkSession
from star import CUSTOMER, PRODUCT, SALE, run

from rowkey.spark import derive, with_keys


def read(spark, path, otherwise):
    return spark.read.parquet(str(path)) if path.exists() else otherwise.limit(0)


def add(spark, path, rows):
    new = rows.dropDuplicates(["id"]).join(read(spark, path, rows), "id", "left_anti")
    new.write.parquet(str(path), mode="append")


def load(spark, day, folder, sequence):
    lines = spark.read.csv(day, header=True)

    customers = folder / "customers.parquet"
    known = read(spark, customers, lines.selectExpr("0L AS id", *CUSTOMER))
    lines = with_keys(lines, sequence, known=known, on=CUSTOMER)

    add(spark, customers, lines.select("id", *CUSTOMER))
    add(spark, folder / "products.parquet", lines.select(derive(PRODUCT), *PRODUCT))
    keys = (
        derive(SALE, bits=128),
        lines.id.alias("customer_id"),
        derive(PRODUCT).alias("product_id"),
    )
    add(spark, folder / "sales.parquet", lines.select(*keys, "quantity"))


if __name__ == "__main__":
    run(partial(load, SparkSession.builder.getOrCreate()))
