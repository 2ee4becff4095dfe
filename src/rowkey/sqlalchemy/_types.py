"""Column types: BIGINT for 64 bits; for 128, a UUID type that keeps their order, or 16 bytes."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from sqlalchemy import BINARY, BigInteger, Dialect, LargeBinary, TypeDecorator, Uuid
from sqlalchemy.sql.operators import OperatorType
from sqlalchemy.types import TypeEngine

from rowkey._databases import database_of
from rowkey._ids.typeid import TypeId
from rowkey._keys import types
from rowkey._orm import storage
from rowkey.sqlalchemy._identity import NarrowKey

Processor = Callable[[Any], Any]


class KeyColumnType(TypeDecorator[Any]):
    """Takes an id or its text, and gives the id."""

    impl: TypeEngine[Any] | type[TypeEngine[Any]] = BigInteger
    cache_ok = True
    _key_type: types.KeyType[Any]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.cache_ok = True  # SQLAlchemy does not inherit it.

    @property
    def python_type(self) -> type[Any]:
        """The class of its values."""
        return self._key_type.cls

    def _as_bytes(self, dialect: Dialect) -> bool:
        return storage.is_bytes(self._key_type, database_of(dialect.name))

    # These replace the decorator's chain of calls for each value with one.
    def bind_processor(self, dialect: Dialect) -> Processor:
        """What turns a key or its text into what the driver takes."""
        return storage.writer(self._key_type, self._as_bytes(dialect))

    def result_processor(self, dialect: Dialect, coltype: object) -> Processor | None:
        """What turns a stored value back into the key."""
        return storage.reader(self._key_type, self._as_bytes(dialect))

    def literal_processor(self, dialect: Dialect) -> Processor:
        """What writes a key as an SQL literal."""
        write = self.bind_processor(dialect)

        def literal(value: object) -> str:
            stored = write(value)
            if isinstance(stored, bytes):
                return database_of(dialect.name).bytes_literal(stored)
            return f"{stored:d}" if isinstance(stored, int) else f"'{stored}'"

        return literal

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class UnifiedIdType(KeyColumnType):
    """A `UnifiedId`, stored as a BIGINT."""

    _key_type = types.UNIFIED


class IntegerKeyType(KeyColumnType):
    """An allocated key or a Snowflake: a BIGINT, or an INTEGER with `bits=32`."""

    _key_type = types.INTEGER

    def __init__(self, bits: int = 64) -> None:
        super().__init__()
        self.bits = bits
        self.impl = NarrowKey() if bits == 32 else BigInteger()

    def result_processor(self, dialect: Dialect, coltype: object) -> None:
        """Nothing: the driver gives integers."""
        return None

    def coerce_compared_value(self, op: OperatorType | None, value: object) -> TypeEngine[Any]:
        """The type of the other side of an operator."""
        # Keys are numbers too: `id / 2.5` and `id.like("1%")` are not about a key.
        is_key = isinstance(value, int | str) and "like" not in getattr(op, "__name__", "")
        return self if is_key else self.impl_instance.coerce_compared_value(op, value)

    def __repr__(self) -> str:
        return f"IntegerKeyType({'bits=32' if self.bits == 32 else ''})"


class UuidType(KeyColumnType):
    """A `uuid.UUID` that sorts as its bytes do in every database."""

    impl = Uuid
    _key_type: types.KeyType[Any] = types.PLAIN_UUID

    def result_processor(self, dialect: Dialect, coltype: object) -> Processor | None:
        """What turns a stored value back into the key."""
        if self._key_type.cls is UUID and dialect.driver in ("psycopg", "psycopg2"):
            return None  # They return exactly that.
        return super().result_processor(dialect, coltype)

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        """The column's type in that database."""
        if not self._as_bytes(dialect):
            return dialect.type_descriptor(Uuid())
        return LargeBinary() if database_of(dialect.name).bytes_type == "blob" else BINARY(16)


class SqlServerCombType(UuidType):
    """As `UuidType`, but a `uniqueidentifier` on SQL Server."""

    _key_type = types.GUID


class UlidType(UuidType):
    """A `Ulid`, stored as its 128 bits."""

    _key_type = types.ULID


class TypeIdType(UuidType):
    """A `TypeId`, stored as its UUID alone. `of` is a `TypeId` subclass, or a prefix."""

    def __init__(self, of: type[TypeId] | str) -> None:
        super().__init__()
        self.of = of
        self._key_type = types.typeid_type(of)

    def __repr__(self) -> str:
        # A migration must not depend on the application's class.
        return f"TypeIdType({self._key_type.prefix!r})"
