"""The names of the top-level package."""

from rowkey.allocation.allocator import Allocator
from rowkey.allocation.asynchronous import AsyncAllocator, AsyncSequence
from rowkey.allocation.counter import CounterStats
from rowkey.allocation.holdings import stats
from rowkey.allocation.sequence import Sequence
from rowkey.errors import (
    ClockError,
    ClosedError,
    CounterWentBackError,
    ExhaustedError,
    InvalidValueError,
    MissingExtraError,
    NotShareableError,
    ReentrantCallError,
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

__all__ = [
    "COMPILED",
    "Allocator",
    "AsyncAllocator",
    "AsyncSequence",
    "ClockError",
    "ClosedError",
    "Comb",
    "CounterStats",
    "CounterWentBackError",
    "ExhaustedError",
    "InvalidValueError",
    "KeyCipher",
    "MemoryStore",
    "MissingExtraError",
    "NotShareableError",
    "Reading",
    "ReentrantCallError",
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
    "stats",
    "uuid7",
    "uuid7_at",
    "uuid7_bounds",
    "uuid7_many",
    "uuid7_time",
]

# Migrations record these paths, and outlive the inner layout.
for _function in (comb, sqlserver_comb, uuid7):
    _function.__module__ = "rowkey"
