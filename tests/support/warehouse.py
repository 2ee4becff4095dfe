"""What the example's two days must give, worked out with the scalar calls."""

import csv
import unicodedata
from datetime import datetime
from decimal import Decimal

import duckdb

from rowkey import UnifiedId, derive_uuid
from tests.support.processes import ROOT

EXAMPLE = ROOT / "examples/warehouse"
DAYS = [str(EXAMPLE / name) for name in ("day1.csv", "day2.csv")]


def expected_sales():
    customers = {}
    for day in DAYS:
        with open(day, encoding="utf-8") as file:
            for row in csv.DictReader(file):
                customer = row["region"].strip(), row["customer"]
                shop = unicodedata.normalize("NFC", row["shop"].strip())
                sold_at = datetime.fromisoformat(row["sold_at"] + "Z")
                yield (
                    str(derive_uuid(sold_at, int(row["order_no"]), int(row["line"]))),
                    customers.setdefault(customer, len(customers) + 1),
                    int(
                        UnifiedId.derive(
                            shop, row["sku"], Decimal(row["size"]) if row["size"] else None
                        )
                    ),
                )


def check(folder):
    """The tables are in a DuckDB file, or else in Parquet."""
    database = folder / "warehouse.duckdb"
    with duckdb.connect(database if database.exists() else ":memory:") as connection:
        for path in folder.glob("*.parquet"):
            connection.read_parquet(str(path / "*.parquet" if path.is_dir() else path)).create_view(
                path.stem
            )
        sales, customers, products = (
            sorted(connection.sql(f"SELECT {query}").fetchall())
            for query in (
                "id::text, customer_id, product_id FROM sales",
                "id FROM customers",
                "id FROM products",
            )
        )
    assert sales == sorted(expected_sales())
    assert customers == [(key,) for key in range(1, 7)]
    assert products == sorted({(product,) for *_, product in sales})
    assert len(products) == 6
