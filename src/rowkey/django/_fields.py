"""The fields of ids that are made when the object is built."""

from __future__ import annotations

from typing import Any, Literal, TypeVar, overload
from uuid import UUID

from rowkey._ids.typeid import TypeId
from rowkey._keys import kinds
from rowkey.django._base import Deconstructed
from rowkey.django._ids import TextIdField, UuidIdField
from rowkey.django._typing import GetTypeId, GetUlid, GetUnified, GetUuid, SetId, SetUnified

Id = TypeVar("Id", bound=TypeId)


class CombField(UuidIdField[SetId, GetUuid]):
    """A `UUIDField` whose values come from `comb`."""

    description = "COMB UUID"
    _source = kinds.COMB


class SqlServerCombField(UuidIdField[SetId, GetUuid]):
    """A `UUIDField` whose values come from `sqlserver_comb`, and rise in a `uniqueidentifier`."""

    description = "UUID in SQL Server's order"
    _source = kinds.SQLSERVER_COMB


class UUID7Field(UuidIdField[SetId, GetUuid]):
    """A `UUIDField` whose values come from `uuid7`."""

    description = "UUID version 7"
    _source = kinds.UUID7


class UnifiedIdField(TextIdField[SetUnified, GetUnified]):
    """A `CharField` of random `UnifiedId`s. With `compact=True` they are stored as a BIGINT."""

    description = "UnifiedId"
    _source = kinds.UNIFIED


class UlidField(TextIdField[SetId, GetUlid]):
    """A `CharField` of `Ulid`s. With `compact=True` they are stored as their 128 bits."""

    description = "ULID"
    _source = kinds.ULID


class TypeIdField(TextIdField[SetId, GetTypeId]):
    """A `CharField` of `TypeId`s. With `compact=True` they are stored as their UUID alone.

    `prefix` is text, or a `TypeId` subclass for values of that class.
    """

    description = "TypeID"

    @overload
    def __init__(
        self: TypeIdField[str | UUID, Id],
        *arguments: Any,
        prefix: type[Id],
        null: Literal[False] = False,
        **options: Any,
    ) -> None: ...

    @overload
    def __init__(
        self: TypeIdField[str | UUID | None, Id | None],
        *arguments: Any,
        prefix: type[Id],
        null: bool,
        **options: Any,
    ) -> None: ...

    @overload
    def __init__(self, *arguments: Any, prefix: str, **options: Any) -> None: ...

    def __init__(self, *arguments: Any, prefix: str | type[TypeId], **options: Any) -> None:
        self._source = kinds.typeid_source(prefix)
        self.prefix = self._source.type.prefix
        super().__init__(*arguments, **options)

    def deconstruct(self) -> Deconstructed:
        """Its path and the arguments that a migration must record."""
        name, path, arguments, options = super().deconstruct()
        return name, path, arguments, options | {"prefix": self.prefix}


ID_FIELDS = (CombField, SqlServerCombField, UUID7Field, UnifiedIdField, UlidField, TypeIdField)
