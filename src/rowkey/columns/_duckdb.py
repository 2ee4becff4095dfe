"""SQL functions for DuckDB, on whole vectors."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from rowkey._keys.kinds import KindLike, kind_of
from rowkey.columns import _arrays as arrays
from rowkey.columns import _convert as convert
from rowkey.columns import _hashing as hashing
from rowkey.columns._generating import generate
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MOST_FIELDS = 16


def register(connection: DuckDBPyConnection, **generators: KindLike) -> None:
    """Add the `rowkey_` functions to a connection.

    Each keyword adds a function of that name, which draws from a sequence, Snowflake or id class.
    """
    define = partial(_define, connection)
    for name in ("unified", "comb", "sqlserver-comb", "uuid7", "ulid"):
        generators.setdefault(f"rowkey_{name.replace('-', '_')}", name)
    for name, kind in generators.items():
        _define_generator(connection, name, kind)
    define("rowkey_typeid", _new_typeids, ["VARCHAR"], "VARCHAR", side_effects=True)
    define("rowkey_to_text", lambda ids: convert.to_text(ids, "unified"), ["BIGINT"], "VARCHAR")
    define("rowkey_from_text", lambda ids: convert.from_text(ids, "unified"), ["VARCHAR"], "BIGINT")
    define("rowkey_partition_key", _with_constant(convert.partition_key), None, "VARCHAR")
    define("rowkey_partition_number", _with_constant(convert.partition_number), None, "INTEGER")
    define("rowkey_time", _with_constant(convert.time), None, "TIMESTAMPTZ")
    typed = partial(_define_typed, connection)
    typed("rowkey_derive", hashing.derive, "BIGINT", _MOST_FIELDS)
    typed("rowkey_derive_uuid", _derive_uuids, "UUID", _MOST_FIELDS)
    typed("rowkey_fnv1a", hashing.fnv1a, "BIGINT", 1)


def _define(
    connection: DuckDBPyConnection,
    name: str,
    call: Callable[..., pa.Array],
    parameters: list[Any] | None,
    result: str,
    **options: Any,
) -> None:
    import duckdb

    with suppress(duckdb.InvalidInputException):  # It is there only if we registered before.
        connection.remove_function(name)
    connection.create_function(  # type: ignore[call-overload]
        name, call, parameters, result, type="arrow", null_handling="special", **options
    )


def _define_generator(connection: DuckDBPyConnection, name: str, kind_like: KindLike) -> None:
    if not (name.isidentifier() and name.isascii()):
        raise InvalidValueError(f"{name!r} cannot be the name of a function")
    kind = kind_of(kind_like)
    result = (
        "BIGINT"
        if kind.type.width == 8
        else "VARCHAR"
        if issubclass(kind.type.cls, str)
        else "UUID"
    )

    def new(rows: pa.ChunkedArray) -> pa.Array:
        keys = generate(kind, len(rows), text=result == "VARCHAR")
        return _as_uuids(keys) if result == "UUID" else keys

    # A function without an argument is not told how many rows there are.
    _define(connection, f"_{name}", new, ["BOOLEAN"], result, side_effects=True)
    connection.execute(f'CREATE OR REPLACE TEMP MACRO "{name}"() AS "_{name}"(true)')


def _define_typed(
    connection: DuckDBPyConnection, name: str, call: Callable[..., pa.Array], result: str, most: int
) -> None:
    """DuckDB sends a UUID as text and a HUGEINT as a decimal, so a macro passes each type too."""

    def typed(*arguments: pa.ChunkedArray) -> pa.Array:
        return call(*map(_restored, arguments[::2], arguments[1::2]))

    _define(connection, f"_{name}", typed, None, result)
    overloads = []
    for count in range(1, most + 1):
        parts = [f"part{number}" for number in range(count)]
        passed = ", ".join(f"typeof({part}), {part}" for part in parts)
        overloads.append(f"({', '.join(parts)}) AS _{name}({passed})")
    connection.execute(f"CREATE OR REPLACE TEMP MACRO {name}{', '.join(overloads)}")


def _restored(type_names: pa.ChunkedArray, column: pa.ChunkedArray) -> arrays.Column:
    type_name = type_names[0].as_py()
    if type_name == "UUID":
        return _as_uuids(convert.from_text(column, "uuid7"))
    if type_name.endswith("HUGEINT"):
        return arrays.each_cell(
            column.to_pylist(), 0, partial(_huge_integer, type_name == "HUGEINT")
        )
    if column.type == pa.bool8():
        return column.cast(pa.int8()).cast(pa.bool_())
    return column


def _huge_integer(signed: bool, value: bytes | Decimal) -> int:
    """It comes as a signed decimal, or under arrow_lossless_conversion as bytes."""
    raw = value if isinstance(value, bytes) else int(value).to_bytes(16, "little", signed=True)
    return int.from_bytes(raw, "little", signed=signed)


def _as_uuids(stored: pa.ChunkedArray) -> pa.Array:
    return pa.ExtensionArray.from_storage(pa.uuid(), stored)


def _derive_uuids(*parts: arrays.Column) -> pa.Array:
    return _as_uuids(hashing.derive(*parts, bits=128))


def _new_typeids(prefixes: pa.ChunkedArray) -> pa.Array:
    return generate("typeid", len(prefixes), text=True, prefix=_constant(prefixes))


def _with_constant(call: Callable[..., pa.Array]) -> Callable[..., pa.Array]:
    return lambda *arguments: call(arguments[0], *map(_constant, arguments[1:]))


def _constant(column: pa.ChunkedArray) -> Any:
    first, *others = pc.unique(column).to_pylist()
    if others or first is None:
        raise InvalidValueError("this argument must be the same in every row, and not NULL")
    return first
