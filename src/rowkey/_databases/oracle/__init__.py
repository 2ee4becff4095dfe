"""Oracle: only where a model's ids are stored. This has not run on a server."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rowkey._databases.database import Database

if TYPE_CHECKING:
    from rowkey._databases.catalog import Catalog


class Oracle(Database):
    title = "Oracle"
    names = ("oracle",)
    bytes_type = "RAW(16)"

    def catalog(self) -> type[Catalog]:
        from rowkey._databases.oracle.catalog import OracleCatalog

        return OracleCatalog


DATABASE = Oracle()
