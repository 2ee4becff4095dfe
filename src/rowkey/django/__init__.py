"""Key fields and URL converters for Django. It needs no entry in INSTALLED_APPS."""

from rowkey._runtime.extras import needs_extra

with needs_extra("django"):
    from rowkey.django import _checks, _packages  # noqa: F401
    from rowkey.django._conversion import ConvertKey
    from rowkey.django._converters import public_id_converter, typeid_converter
    from rowkey.django._counters import advance_counters
    from rowkey.django._fields import (
        CombField,
        SqlServerCombField,
        TypeIdField,
        UlidField,
        UnifiedIdField,
        UUID7Field,
    )
    from rowkey.django._integers import AllocatedField, SnowflakeField
    from rowkey.django._public import PublicIdField
    from rowkey.django._saving import assign_keys

__all__ = [
    "AllocatedField",
    "CombField",
    "ConvertKey",
    "PublicIdField",
    "SnowflakeField",
    "SqlServerCombField",
    "TypeIdField",
    "UUID7Field",
    "UlidField",
    "UnifiedIdField",
    "advance_counters",
    "assign_keys",
    "public_id_converter",
    "typeid_converter",
]
