"""Database primary keys that no fork, crash or clock step repeats."""

__version__ = "0.1.0"

__all__ = [
    "COMPILED",
    "Allocator",
    "AsyncAllocator",
    "AsyncSequence",
    "ClockError",
    "ClosedError",
    "Comb",
    "CounterWentBackError",
    "ExhaustedError",
    "InvalidValueError",
    "KeyCipher",
    "MemoryStore",
    "MissingExtraError",
    "NotShareableError",
    "Reading",
    "RowkeyError",
    "Sequence",
    "Snowflake",
    "SnowflakeLayout",
    "SnowflakeParts",
    "SqlStore",
    "Store",
    "StoreError",
    "TypeId",
    "Ulid",
    "UnifiedId",
    "UnsafeStoreError",
    "WrongTypeError",
    "comb",
    "derive_uuid",
    "inspect",
    "reset",
    "sqlserver_comb",
    "uuid7",
    "uuid7_at",
    "uuid7_bounds",
    "uuid7_many",
    "uuid7_time",
]

# A name is loaded at its first use, so a program pays only for the kinds that it makes.
_HOMES = {
    "allocation.allocator": "Allocator",
    "allocation.asynchronous": "AsyncAllocator AsyncSequence",
    "allocation.sequence": "Sequence",
    "ids.cipher": "KeyCipher",
    "ids.comb": "Comb comb",
    "ids.derived": "derive_uuid",
    "ids.layout": "SnowflakeLayout SnowflakeParts",
    "ids.readings": "Reading inspect",
    "ids.snowflake": "Snowflake",
    "ids.sqlserver": "sqlserver_comb",
    "ids.typeid": "TypeId",
    "ids.ulid": "Ulid",
    "ids.unified": "UnifiedId",
    "ids.version7": "uuid7 uuid7_at uuid7_bounds uuid7_many uuid7_time",
    "runtime.fork": "reset",
    "runtime.native": "COMPILED",
    "stores.memory": "MemoryStore",
    "stores.protocol": "Store",
    "stores.sql": "SqlStore",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rowkey.allocation.allocator import Allocator
    from rowkey.allocation.asynchronous import AsyncAllocator, AsyncSequence
    from rowkey.allocation.sequence import Sequence
    from rowkey.errors import (
        ClockError,
        ClosedError,
        CounterWentBackError,
        ExhaustedError,
        InvalidValueError,
        MissingExtraError,
        NotShareableError,
        RowkeyError,
        StoreError,
        UnsafeStoreError,
        WrongTypeError,
    )
    from rowkey.ids.cipher import KeyCipher
    from rowkey.ids.comb import Comb, comb
    from rowkey.ids.derived import derive_uuid
    from rowkey.ids.layout import SnowflakeLayout, SnowflakeParts
    from rowkey.ids.readings import Reading, inspect
    from rowkey.ids.snowflake import Snowflake
    from rowkey.ids.sqlserver import sqlserver_comb
    from rowkey.ids.typeid import TypeId
    from rowkey.ids.ulid import Ulid
    from rowkey.ids.unified import UnifiedId
    from rowkey.ids.version7 import uuid7, uuid7_at, uuid7_bounds, uuid7_many, uuid7_time
    from rowkey.runtime.fork import reset
    from rowkey.runtime.native import COMPILED
    from rowkey.stores.memory import MemoryStore
    from rowkey.stores.protocol import Store
    from rowkey.stores.sql import SqlStore
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'rowkey' has no attribute {name!r}")
        home = next((home for home, names in _HOMES.items() if name in names.split()), "errors")
        value = globals()[name] = getattr(__import__(f"rowkey.{home}", fromlist=[name]), name)
        if callable(value) and not isinstance(value, type):
            value.__module__ = __name__  # A migration that names it outlives the inner layout.
        return value

    def __dir__():
        return [*__all__, "__version__"]
