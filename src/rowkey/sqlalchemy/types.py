"""Column types: BIGINT for 64 bits; for 128, a UUID type that keeps their order, or 16 bytes."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from sqlalchemy import BINARY, BigInteger, Dialect, Integer, LargeBinary, TypeDecorator, Uuid
from sqlalchemy.types import TypeEngine

from rowkey import orm
from rowkey.ids.kinds import KINDS, Kind, typeid_kind
from rowkey.ids.typeid import TypeId

Processor = Callable[[Any], Any]


class KeyType(TypeDecorator[Any]):
    """Takes an id or its text, and gives the id."""

    impl: TypeEngine[Any] | type[TypeEngine[Any]] = BigInteger
    cache_ok = True
    kind: Kind

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.cache_ok = True  # SQLAlchemy does not inherit it.

    @property
    def python_type(self) -> type[Any]:
        return self.kind.type

    def _as_bytes(self, dialect: Dialect) -> bool:
        return self.kind.width == 16 and not orm.has_uuid_type(self.kind, dialect.name)

    # These replace the decorator's chain of calls for each value with one.
    def bind_processor(self, dialect: Dialect) -> Processor:
        return orm.writer(self.kind, self._as_bytes(dialect))

    def result_processor(self, dialect: Dialect, coltype: Any) -> Processor | None:
        return orm.reader(self.kind, self._as_bytes(dialect))

    def literal_processor(self, dialect: Dialect) -> Processor:
        write = self.bind_processor(dialect)

        def literal(value: Any) -> str:
            stored = write(value)
            if isinstance(stored, bytes):
                return f"0x{stored.hex()}" if dialect.name == "mssql" else f"X'{stored.hex()}'"
            return f"{stored:d}" if isinstance(stored, int) else f"'{stored}'"

        return literal

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class UnifiedIdType(KeyType):
    kind = KINDS["unified"]


class IntegerKeyType(KeyType):
    """An allocated key or a Snowflake."""

    kind = KINDS["snowflake"]

    def __init__(self, bits: int = 64) -> None:
        super().__init__()
        self.bits = bits
        self.impl = Integer() if bits == 32 else BigInteger()

    def result_processor(self, dialect: Dialect, coltype: Any) -> None:
        return None

    def coerce_compared_value(self, op: Any, value: Any) -> TypeEngine[Any]:
        # Keys are numbers too: `id / 2.5` and `id.like("1%")` are not about a key.
        is_key = isinstance(value, int | str) and "like" not in getattr(op, "__name__", "")
        return self if is_key else self.impl_instance.coerce_compared_value(op, value)

    def __repr__(self) -> str:
        return f"IntegerKeyType({'bits=32' if self.bits == 32 else ''})"


class UuidType(KeyType):
    """A `uuid.UUID` that sorts as its bytes do in every database."""

    impl = Uuid
    kind = KINDS["uuid7"]

    def result_processor(self, dialect: Dialect, coltype: Any) -> Processor | None:
        if self.kind.type is UUID and dialect.driver in ("psycopg", "psycopg2"):
            return None  # They return exactly that.
        return super().result_processor(dialect, coltype)

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        if not self._as_bytes(dialect):
            return dialect.type_descriptor(Uuid())
        return LargeBinary() if dialect.name == "sqlite" else BINARY(16)


class SqlServerCombType(UuidType):
    """As `UuidType`, but a `uniqueidentifier` on SQL Server."""

    kind = KINDS["sqlserver-comb"]


class UlidType(UuidType):
    kind = KINDS["ulid"]


class TypeIdType(UuidType):
    """Stores the UUID alone. `of` is a `TypeId` subclass, or a prefix."""

    def __init__(self, of: type[TypeId] | str) -> None:
        super().__init__()
        self.of = of
        self.kind = typeid_kind(of)

    def __repr__(self) -> str:
        # A migration must not depend on the application's class.
        return f"TypeIdType({self.kind.prefix!r})"
