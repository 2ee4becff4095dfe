"""Key columns and column types for SQLAlchemy 2."""

from importlib.util import find_spec

from rowkey._runtime.extras import needs_extra

with needs_extra("sqlalchemy"):
    from rowkey.sqlalchemy import _compat, _fitting, _packages, _references  # noqa: F401
    from rowkey.sqlalchemy._counters import advance_counters
    from rowkey.sqlalchemy._dataclasses import MappedAsDataclass
    from rowkey.sqlalchemy._events import assign_keys
    from rowkey.sqlalchemy._identity import KeyIdentity
    from rowkey.sqlalchemy._keys import (
        allocated_key,
        comb_key,
        snowflake_key,
        sqlserver_comb_key,
        typeid_key,
        ulid_key,
        unified_key,
        uuid7_key,
    )
    from rowkey.sqlalchemy._public import public_id
    from rowkey.sqlalchemy._types import (
        CombType,
        IntegerKeyType,
        SnowflakeType,
        SqlServerCombType,
        TypeIdType,
        UlidType,
        UnifiedIdType,
        UuidType,
    )

if find_spec("alembic"):
    _compat.load_alembic_support()

__all__ = [
    "CombType",
    "IntegerKeyType",
    "KeyIdentity",
    "MappedAsDataclass",
    "SnowflakeType",
    "SqlServerCombType",
    "TypeIdType",
    "UlidType",
    "UnifiedIdType",
    "UuidType",
    "advance_counters",
    "allocated_key",
    "assign_keys",
    "comb_key",
    "public_id",
    "snowflake_key",
    "sqlserver_comb_key",
    "typeid_key",
    "ulid_key",
    "unified_key",
    "uuid7_key",
]
