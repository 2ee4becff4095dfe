"""SQL functions for DuckDB, on whole vectors."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rowkey.columns import arrays, convert, hashing
from rowkey.columns.generating import generate
from rowkey.errors import InvalidValueError
from rowkey.ids.kinds import KindLike, kind_of

_MOST_FIELDS = 16


def register(connection: Any, **generators: KindLike) -> None:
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
    for name, call, result in [
        ("partition_key", convert.partition_key, "VARCHAR"),
        ("partition_number", convert.partition_number, "INTEGER"),
        ("time", convert.time, "TIMESTAMPTZ"),
    ]:
        define(f"rowkey_{name}", _with_constant(call), None, result)
    for name, call, result, most in [
        ("derive", hashing.derive, "BIGINT", _MOST_FIELDS),
        (
            "derive_uuid",
            lambda *parts: _as_uuids(hashing.derive(*parts, bits=128)),
            "UUID",
            _MOST_FIELDS,
        ),
        ("fnv1a", hashing.fnv1a, "BIGINT", 1),
    ]:
        _define_typed(connection, f"rowkey_{name}", call, result, most)


def _define(
    connection: Any,
    name: str,
    call: Callable[..., Any],
    parameters: Any,
    result: str,
    **options: Any,
) -> None:
    import duckdb

    with suppress(duckdb.InvalidInputException):  # It is there only if we registered before.
        connection.remove_function(name)
    connection.create_function(
        name, call, parameters, result, type="arrow", null_handling="special", **options
    )


def _define_generator(connection: Any, name: str, kind_like: KindLike) -> None:
    if not (name.isidentifier() and name.isascii()):
        raise InvalidValueError(f"{name!r} cannot be the name of a function")
    kind = kind_of(kind_like)
    result = "BIGINT" if kind.width == 8 else "VARCHAR" if issubclass(kind.type, str) else "UUID"

    def new(rows: Any) -> Any:
        keys = generate(kind, len(rows), text=result == "VARCHAR")
        return _as_uuids(keys) if result == "UUID" else keys

    # A function without an argument is not told how many rows there are.
    _define(connection, f"_{name}", new, ["BOOLEAN"], result, side_effects=True)
    connection.execute(f'CREATE OR REPLACE TEMP MACRO "{name}"() AS "_{name}"(true)')


def _define_typed(connection: Any, name: str, call: Any, result: str, most: int) -> None:
    """DuckDB sends a UUID as text and a HUGEINT as a decimal, so a macro passes each type too."""

    def typed(*arguments: Any) -> Any:
        return call(*map(_restored, arguments[::2], arguments[1::2]))

    _define(connection, f"_{name}", typed, None, result)
    overloads = []
    for count in range(1, most + 1):
        parts = [f"part{number}" for number in range(count)]
        passed = ", ".join(f"typeof({part}), {part}" for part in parts)
        overloads.append(f"({', '.join(parts)}) AS _{name}({passed})")
    connection.execute(f"CREATE OR REPLACE TEMP MACRO {name}{', '.join(overloads)}")


def _restored(type_names: Any, column: Any) -> Any:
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


def _huge_integer(signed: bool, value: Any) -> int:
    """It comes as a signed decimal, or under arrow_lossless_conversion as bytes."""
    raw = value if isinstance(value, bytes) else int(value).to_bytes(16, "little", signed=True)
    return int.from_bytes(raw, "little", signed=signed)


def _as_uuids(stored: Any) -> Any:
    return pa.ExtensionArray.from_storage(pa.uuid(), stored)


def _new_typeids(prefixes: Any) -> Any:
    return generate("typeid", len(prefixes), text=True, prefix=_constant(prefixes))


def _with_constant(call: Any) -> Callable[..., Any]:
    return lambda *arguments: call(arguments[0], *map(_constant, arguments[1:]))


def _constant(column: Any) -> Any:
    first, *others = pc.unique(column).to_pylist()
    if others or first is None:
        raise InvalidValueError("this argument must be the same in every row, and not NULL")
    return first
