"""Load days of sales with DuckDB. A derived id of the natural key finds the known customers."""

import duckdb
from star import run

from rowkey import columns

TABLES = """
CREATE TABLE IF NOT EXISTS customers (id BIGINT, natural_key UUID, region TEXT, customer BIGINT);
CREATE TABLE IF NOT EXISTS products (id BIGINT PRIMARY KEY, shop TEXT, sku TEXT, size DOUBLE);
CREATE TABLE IF NOT EXISTS sales (
    id UUID PRIMARY KEY, customer_id BIGINT, product_id BIGINT, quantity INTEGER
);
"""
LINES = """
CREATE TEMP TABLE lines AS SELECT *,
    rowkey_derive_uuid(rowkey_as(region, 'trimmed'), rowkey_as(customer, 'int')) AS natural_key,
    rowkey_derive(rowkey_as(shop, 'trimmed'), sku, rowkey_as(size, 'decimal')) AS product_id,
    rowkey_derive_uuid(rowkey_as(sold_at, 'utc'), order_no, line) AS sale_id
FROM read_csv(?, types = {'sku': 'TEXT'})
"""
ADD = """
INSERT INTO customers SELECT next_customer(), * FROM (
    SELECT DISTINCT ON (natural_key) natural_key, region, customer
    FROM lines ANTI JOIN customers USING (natural_key) ORDER BY sold_at
);
INSERT OR IGNORE INTO products SELECT product_id, shop, sku, size FROM lines;
INSERT OR IGNORE INTO sales
SELECT sale_id, customers.id, product_id, quantity FROM lines JOIN customers USING (natural_key);
"""


def load(day, folder, sequence):
    with duckdb.connect(folder / "warehouse.duckdb") as connection:
        columns.register(connection, next_customer=sequence)
        connection.begin().execute(TABLES).execute(LINES, [day]).execute(ADD).commit()


if __name__ == "__main__":
    run(load)
