"""The natural keys, and what the loads share."""

import sys
from pathlib import Path

import rowkey

CUSTOMER = {"region": "trimmed", "customer": "int"}
PRODUCT = {"shop": "trimmed", "sku": "text", "size": "decimal"}
SALE = {"sold_at": "utc", "order_no": "int", "line": "int"}


def run(load):
    """Load each day that the command line names into the folder that it names first."""
    folder, *days = sys.argv[1:]
    Path(folder).mkdir(exist_ok=True)
    with rowkey.Allocator(Path(folder, "keys.db")) as keys:
        for day in days:
            load(day, Path(folder), keys.sequence("customers"))
