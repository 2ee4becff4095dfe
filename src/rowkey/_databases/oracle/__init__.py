"""Oracle: only where a model's ids are stored. This has not run on a server."""

from rowkey._databases.database import Database


class Oracle(Database):
    title = "Oracle"
    names = ("oracle",)
    bytes_type = "RAW(16)"


DATABASE = Oracle()
