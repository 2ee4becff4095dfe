"""Keys for whole columns, with the same values as the scalar calls. Arrow in, pyarrow out."""

from rowkey._runtime.extras import needs_extra

with needs_extra("columns"):
    from rowkey.columns._convert import (
        decrypt,
        encrypt,
        from_text,
        partition_key,
        partition_number,
        time,
        to_text,
    )
    from rowkey.columns._duckdb import register
    from rowkey.columns._frames import with_derived, with_keys
    from rowkey.columns._generating import generate
    from rowkey.columns._hashing import derive, fnv1a

__all__ = [
    "decrypt",
    "derive",
    "encrypt",
    "fnv1a",
    "from_text",
    "generate",
    "partition_key",
    "partition_number",
    "register",
    "time",
    "to_text",
    "with_derived",
    "with_keys",
]
