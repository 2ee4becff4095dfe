"""Database primary keys: allocated integers, Snowflakes, UUIDs, ULIDs, TypeIDs and 64-bit ids."""

__version__ = "0.2.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rowkey._allocation.allocator import Allocator as Allocator
    from rowkey._allocation.asynchronous import AsyncAllocator as AsyncAllocator
    from rowkey._allocation.asynchronous import AsyncSequence as AsyncSequence
    from rowkey._allocation.counter import CounterStats as CounterStats
    from rowkey._allocation.holdings import stats as stats
    from rowkey._allocation.sequence import Sequence as Sequence
    from rowkey._audit.findings import Finding as Finding
    from rowkey._audit.run import audit as audit
    from rowkey._ids.comb import Comb as Comb
    from rowkey._ids.comb import comb as comb
    from rowkey._ids.dated import uuid7_at as uuid7_at
    from rowkey._ids.dated import uuid7_bounds as uuid7_bounds
    from rowkey._ids.dated import uuid7_time as uuid7_time
    from rowkey._ids.derived import derive_uuid as derive_uuid
    from rowkey._ids.snowflake.generator import Snowflake as Snowflake
    from rowkey._ids.snowflake.layout import SnowflakeLayout as SnowflakeLayout
    from rowkey._ids.snowflake.layout import SnowflakeParts as SnowflakeParts
    from rowkey._ids.sqlserver import sqlserver_comb as sqlserver_comb
    from rowkey._ids.typeid import TypeId as TypeId
    from rowkey._ids.ulid import Ulid as Ulid
    from rowkey._ids.unified import UnifiedId as UnifiedId
    from rowkey._ids.version7 import uuid7 as uuid7
    from rowkey._ids.version7 import uuid7_many as uuid7_many
    from rowkey._keys.cipher import KeyCipher as KeyCipher
    from rowkey._keys.public import PublicIds as PublicIds
    from rowkey._keys.readings import Reading as Reading
    from rowkey._keys.readings import inspect as inspect
    from rowkey._runtime.fork import reset as reset
    from rowkey._runtime.native import COMPILED as COMPILED
    from rowkey._stores.memory import MemoryStore as MemoryStore
    from rowkey._stores.protocol import Store as Store
    from rowkey._stores.sql import SqlStore as SqlStore
    from rowkey.errors import ClockError as ClockError
    from rowkey.errors import ClosedError as ClosedError
    from rowkey.errors import ColumnTypeError as ColumnTypeError
    from rowkey.errors import CounterWentBackError as CounterWentBackError
    from rowkey.errors import ExhaustedError as ExhaustedError
    from rowkey.errors import InvalidValueError as InvalidValueError
    from rowkey.errors import MissingExtraError as MissingExtraError
    from rowkey.errors import NotShareableError as NotShareableError
    from rowkey.errors import ReentrantCallError as ReentrantCallError
    from rowkey.errors import RowkeyError as RowkeyError
    from rowkey.errors import StoreError as StoreError
    from rowkey.errors import UnsafeStoreError as UnsafeStoreError
    from rowkey.errors import WrongTypeError as WrongTypeError
else:
    from _thread import get_ident as _this_thread

    from rowkey import errors as _errors

    # Each name is loaded at its first use, so a program pays only for what it calls.
    _HOMES = {
        name: module
        for module, names in {
            "_allocation.allocator": "Allocator",
            "_allocation.asynchronous": "AsyncAllocator AsyncSequence",
            "_allocation.counter": "CounterStats",
            "_allocation.holdings": "stats",
            "_allocation.sequence": "Sequence",
            "_audit.findings": "Finding",
            "_audit.run": "audit",
            "_ids.comb": "Comb comb",
            "_ids.dated": "uuid7_at uuid7_bounds uuid7_time",
            "_ids.derived": "derive_uuid",
            "_ids.snowflake.generator": "Snowflake",
            "_ids.snowflake.layout": "SnowflakeLayout SnowflakeParts",
            "_ids.sqlserver": "sqlserver_comb",
            "_ids.typeid": "TypeId",
            "_ids.ulid": "Ulid",
            "_ids.unified": "UnifiedId",
            "_ids.version7": "uuid7 uuid7_many",
            "_keys.cipher": "KeyCipher",
            "_keys.public": "PublicIds",
            "_keys.readings": "Reading inspect",
            "_runtime.fork": "reset",
            "_runtime.native": "COMPILED",
            "_stores.memory": "MemoryStore",
            "_stores.protocol": "Store",
            "_stores.sql": "SqlStore",
        }.items()
        for name in names.split()
    }
    globals().update({name: getattr(_errors, name) for name in _errors.__all__})
    __all__ = sorted([*_HOMES, *_errors.__all__])
    _loading = set()
    del TYPE_CHECKING

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'rowkey' has no attribute {name!r}")
        if (thread := _this_thread()) in _loading:
            raise _errors.ReentrantCallError(
                "rowkey is still being loaded by the call that this one interrupted: import the "
                "names that a signal handler or a finalizer uses before it can run"
            )
        try:
            _loading.add(thread)
            module = __import__(f"rowkey.{_HOMES[name]}", fromlist=[name])
        finally:
            _loading.discard(thread)
        globals()[name] = found = getattr(module, name)
        if _HOMES.keys() <= globals().keys():
            # While a module has this hook, Python looks up all its attributes more slowly.
            globals().pop("__getattr__", None)
        return found

    def __dir__():
        return sorted({*__all__, *globals()})
