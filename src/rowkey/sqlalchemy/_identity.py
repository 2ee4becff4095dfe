"""An allocated key in CREATE TABLE: with a generator on PostgreSQL, and with none elsewhere."""

from typing import Any

from sqlalchemy import Column, Identity, Integer
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import DDLCompiler, GenericTypeCompiler

from rowkey._databases import database_of
from rowkey.sqlalchemy import _compat


class KeyIdentity(_compat.IdentityWithoutAutoincrement):
    """An identity on PostgreSQL, and nothing on the databases where a counter gives the keys.

    `allocated_key` adds it to its column, and Alembic writes it into migrations.
    """

    def __repr__(self) -> str:
        return "KeyIdentity()"


@compiles(KeyIdentity)
def _identity(identity: Identity, compiler: DDLCompiler, **options: object) -> str:
    if database_of(compiler.dialect.name).has_sequences:
        return str(compiler.visit_identity_column(identity, **options))  # type: ignore[no-untyped-call]
    return ""


class NarrowKey(Integer):
    """INTEGER, unless that would give a primary key a generator."""


@compiles(NarrowKey)
def _narrow_key(column_type: Integer, compiler: GenericTypeCompiler, **options: Any) -> str:
    column = options.get("type_expression")
    own = database_of(compiler.dialect.name).narrow_key_type
    if own and isinstance(column, Column) and column.primary_key:
        return own.upper()
    return compiler.visit_integer(column_type, **options)
