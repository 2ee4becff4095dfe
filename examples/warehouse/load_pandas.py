"""Load days of sales with pandas, which reads integers beside an empty cell as floats."""

import pandas as pd
from star import CUSTOMER, PRODUCT, SALE, run

from rowkey import columns


def add(path, rows):
    tables = [pd.read_parquet(path), rows] if path.exists() else [rows]
    pd.concat(tables).drop_duplicates("id").to_parquet(path, index=False)


def load(day, folder, sequence):
    lines = pd.read_csv(day, dtype={"sku": str})

    path = folder / "customers.parquet"
    known = pd.read_parquet(path) if path.exists() else pd.DataFrame(columns=["id", *CUSTOMER])
    customers = columns.with_keys(lines[list(CUSTOMER)], sequence, known=known, on=CUSTOMER)
    products = columns.with_derived(lines[list(PRODUCT)], PRODUCT)
    sales = columns.with_derived(lines, SALE, bits=128)
    sales = sales.assign(customer_id=customers["id"], product_id=products["id"])

    add(path, customers)
    add(folder / "products.parquet", products)
    add(folder / "sales.parquet", sales[["id", "customer_id", "product_id", "quantity"]])


if __name__ == "__main__":
    run(load)
