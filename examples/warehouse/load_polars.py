"""Load days of sales with Polars."""

import polars as pl
from star import CUSTOMER, PRODUCT, SALE, run

from rowkey import columns
from rowkey.polars import derive


def add(path, rows):
    tables = [pl.read_parquet(path), rows] if path.exists() else [rows]
    both = pl.concat(tables, how="vertical_relaxed")
    both.unique("id", keep="first", maintain_order=True).write_parquet(path)


def load(day, folder, sequence):
    query = pl.scan_csv(day, schema_overrides={"sku": pl.String}, try_parse_dates=True)
    lines = query.with_columns(product_id=derive(PRODUCT), sale_id=derive(SALE, bits=128)).collect()

    customers = folder / "customers.parquet"
    known = pl.scan_parquet(customers) if customers.exists() else lines.clear().with_columns(id=0)
    lines = columns.with_keys(lines, sequence, known=known, on=CUSTOMER)

    add(customers, lines.select("id", *CUSTOMER))
    add(folder / "products.parquet", lines.select(pl.col("product_id").alias("id"), *PRODUCT))
    sales = lines.rename({"id": "customer_id", "sale_id": "id"})
    add(folder / "sales.parquet", sales.select("id", "customer_id", "product_id", "quantity"))


if __name__ == "__main__":
    run(load)
