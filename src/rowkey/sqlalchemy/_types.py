"""Column types. A column holds what the value is, unless it is `compact`."""

from collections.abc import Callable
from functools import cached_property
from typing import Any
from uuid import UUID

from sqlalchemy import (
    BINARY,
    CHAR,
    BigInteger,
    BindParameter,
    ColumnElement,
    Dialect,
    LargeBinary,
    String,
    TypeDecorator,
    Uuid,
    bindparam,
)
from sqlalchemy.sql import operators
from sqlalchemy.sql.operators import OperatorType
from sqlalchemy.types import TypeEngine

from rowkey._databases import database_of
from rowkey._databases.types import Form
from rowkey._ids.typeid import TypeId
from rowkey._keys import kinds, spellings, types
from rowkey._keys.sources import Generated
from rowkey._orm.storage import Storage, form_of
from rowkey.sqlalchemy._identity import NarrowKey

Processor = Callable[[Any], Any]

# Made once, since an IN asks for the column's type each time that it runs.
_BIGINT, _BINARY, _BLOB, _UUID, _UUID_TEXT = (
    BigInteger(),
    BINARY(16),
    LargeBinary(),
    Uuid(),
    CHAR(36),
)


class KeyColumnType(TypeDecorator[Any]):
    """Takes a key or its text, and gives the key."""

    impl: TypeEngine[Any] | type[TypeEngine[Any]] = BigInteger
    cache_ok = True
    compact = True
    _key_type: types.KeyType[Any]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.cache_ok = True  # SQLAlchemy does not inherit it.

    @property
    def python_type(self) -> type[Any]:
        """The class of its values."""
        return self._key_type.cls

    @cached_property
    def _parse(self) -> Processor:
        return spellings.parser(self._key_type)

    def _form(self, dialect: Dialect) -> Form:
        database = database_of(dialect.name)
        has_uuids = dialect.supports_native_uuid or database.uuid_type(True) is not None
        return form_of(self._key_type, database, self.compact, has_uuids)

    def _storage(self, dialect: Dialect) -> Storage:
        return Storage(self._key_type, database_of(dialect.name), self._form(dialect))

    # These replace the decorator's chain of calls for each value with one.
    def bind_processor(self, dialect: Dialect) -> Processor:
        """What turns a key or its text into what the driver takes."""
        return self._storage(dialect).write

    def result_processor(self, dialect: Dialect, coltype: object) -> Processor | None:
        """What turns a stored value back into the key."""
        if self._key_type.cls is UUID and dialect.driver in ("psycopg", "psycopg2"):
            return None  # They return exactly that.
        return self._storage(dialect).read

    def literal_processor(self, dialect: Dialect) -> Processor:
        """What writes a key as an SQL literal."""
        write, literal = self.bind_processor(dialect), self._storage(dialect).literal
        return lambda value: literal(write(value))

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class IntegerKeyType(KeyColumnType):
    """An allocated key: a BIGINT, or an INTEGER with `bits=32`."""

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
        return f"{type(self).__name__}({'bits=32' if self.bits == 32 else ''})"


class SnowflakeType(IntegerKeyType):
    """A Snowflake: a BIGINT, which serializers write as text."""


class IdType(KeyColumnType):
    """Of the ids that are made when the object is built."""

    _source: Generated[Any]

    def __init__(self, compact: bool = False) -> None:
        super().__init__()
        self.compact, self._key_type = compact, self._source.type
        if self._key_type.is_text:
            self.impl = String(self._key_type.text_length)

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        """The column's type in that database."""
        form = self._form(dialect)
        if form is Form.TEXT:
            return self.impl_instance if self._key_type.is_text else _UUID_TEXT
        if form is Form.BYTES:
            return _BLOB if database_of(dialect.name).bytes_type == "blob" else _BINARY
        return _BIGINT if form is Form.INTEGER else _UUID

    def __reduce__(self) -> tuple[Any, ...]:
        """Its parsers cannot be pickled, and a statement or a `MetaData` may be."""
        return type(self), (self.of, self.compact) if "of" in vars(self) else (self.compact,)

    def _arguments(self) -> list[str]:
        return ["compact=True"] if self.compact else []

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(self._arguments())})"


class UuidType(IdType):
    """A `uuid.UUID` in SQLAlchemy's own UUID column, but text where that would scatter a UUIDv7."""

    impl = Uuid
    _source = kinds.UUID7


class CombType(UuidType):
    """As `UuidType`, but text on MariaDB, whose UUID type would not keep a COMB's order."""

    _source = kinds.COMB


class SqlServerCombType(UuidType):
    """As `UuidType`, but a `uniqueidentifier` on SQL Server."""

    _source = kinds.SQLSERVER_COMB


class _TextComparator(TypeDecorator.Comparator[Any], String.Comparator[Any]):
    def operate(self, op: OperatorType, *others: Any, **options: Any) -> ColumnElement[Any]:
        # `Session.get` and lazy loaders give their parameter the column's own type.
        other: Any = others[0] if others else None
        is_ours = isinstance(other, BindParameter) and other.type is self.type
        if op is operators.eq and is_ours and other.required and not other.unique:
            others = (bindparam(other.key, type_=self.type.coerce_compared_value(op, "")),)
        return super().operate(op, *others, **options)


class TextIdType(IdType):
    impl = String
    comparator_factory = _TextComparator

    @cached_property
    def _sought(self) -> IdType:
        return _Sought(self, self.compact)

    def coerce_compared_value(self, op: OperatorType | None, value: object) -> TypeEngine[Any]:
        """The type of the other side of an operator."""
        if op is None or op in _COMPARISONS:
            return self._sought
        return self if self.compact else self.impl_instance.coerce_compared_value(op, value)


_COMPARISONS = {
    getattr(operators, name)
    for name in ("eq", "ne", "lt", "le", "gt", "ge", "in_op", "not_in_op", "and_", "is_", "is_not")
} | {operators.is_distinct_from, operators.is_not_distinct_from}


class _Sought(IdType):
    """The other side of a comparison, where what cannot be in the column matches no row."""

    impl = String

    def __init__(self, of: IdType, compact: bool) -> None:
        self.of, self._source = of, of._source
        super().__init__(compact)

    def bind_processor(self, dialect: Dialect) -> Processor:
        return self._storage(dialect).seek


class UnifiedIdType(TextIdType):
    """A `UnifiedId`, as its text. With `compact=True` it is stored as a BIGINT."""

    _source = kinds.UNIFIED


class UlidType(TextIdType):
    """A `Ulid`, as its text. With `compact=True` it is stored as its 128 bits."""

    _source = kinds.ULID


class TypeIdType(TextIdType):
    """A `TypeId`, as its text. With `compact=True` it is stored as its UUID alone.

    `of` is a `TypeId` subclass, or a prefix.
    """

    def __init__(self, of: type[TypeId] | str, compact: bool = False) -> None:
        self.of, self._source = of, kinds.typeid_source(of)
        super().__init__(compact)

    def _arguments(self) -> list[str]:
        # A migration must not depend on the application's class.
        return [repr(self._key_type.prefix), *super()._arguments()]
