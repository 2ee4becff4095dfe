"""What mssql-django needs to send our 16-byte ids."""

from functools import cache
from importlib import import_module
from typing import Any


@cache
def keep_bytes_whole() -> None:
    """In a query with GROUP BY it declares bytes as `VARBINARY`, which keeps only the first."""
    cursor = import_module("mssql.base").CursorWrapper
    declare = cursor._as_sql_type

    def _as_sql_type(self: Any, kind: type, value: object) -> str:
        declared: str = declare(self, kind, value)
        is_cut = declared == "VARBINARY" and isinstance(value, bytes) and len(value) == 16
        return "VARBINARY(16)" if is_cut else declared

    cursor._as_sql_type = _as_sql_type
