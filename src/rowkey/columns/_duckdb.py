"""SQL functions for DuckDB, on whole vectors."""

from __future__ import annotations

import os
from collections.abc import Callable
from decimal import Decimal
from functools import cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from rowkey._keys.kinds import Kind, KindLike, kind_of
from rowkey.columns import _arrays as arrays
from rowkey.columns import _convert as convert
from rowkey.columns import _hashing as hashing
from rowkey.columns import _parts
from rowkey.columns._generating import generate
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# A macro has a fixed number of arguments. Each count up to the first of these has its own form,
# and larger ones are padded up to the next with values of a type that nothing else has.
_COUNTS = (16, 64, _parts.MOST_PARTS)
_PADDING = "ENUM('rowkey padding')"
_UUID = pa.uuid()


def register(connection: DuckDBPyConnection, **generators: KindLike) -> None:
    """Add the `rowkey_` functions to a connection or a cursor. Any number of them may have them.

    Each keyword adds a function of that name, which draws from a sequence, Snowflake or id class.
    """
    for name in ("unified", "comb", "sqlserver-comb", "uuid7", "ulid"):
        generators.setdefault(f"rowkey_{name.replace('-', '_')}", name)
    kinds = {_checked_name(name): kind_of(kind) for name, kind in generators.items()}
    define = partial(_define, connection, os.urandom(6).hex())
    for name, kind in kinds.items():
        # A function without an argument is not told how many rows there are.
        result = _sql_type(kind)
        define(name, partial(_new_keys, kind, result), result, "() AS {}(true)", side_effects=True)
    one, two = "(a) AS {0}(a)", "(a, b) AS {0}(a, b)"
    define("rowkey_typeid", _new_typeids, "VARCHAR", one, side_effects=True)
    define("rowkey_to_text", partial(convert.to_text, kind="unified"), "VARCHAR", one)
    define("rowkey_from_text", partial(convert.from_text, kind="unified"), "BIGINT", one)
    for name, call, result in [
        ("rowkey_partition_key", convert.partition_key, "VARCHAR"),
        ("rowkey_partition_number", convert.partition_number, "INTEGER"),
    ]:
        define(name, _with_constant(call), result, f"{one}, {two}")
    define("rowkey_time", _with_constant(convert.time), "TIMESTAMPTZ", two)
    # DuckDB sends a UUID as text and a HUGEINT as a decimal, so these macros pass each type too.
    define("rowkey_fnv1a", _fnv1a, "BIGINT", "(a) AS {}(typeof(a), a)")
    define("rowkey_derive", partial(_derive, 64), "BIGINT", _forms_of_derive())
    define("rowkey_derive_uuid", partial(_derive, 128), "UUID", _forms_of_derive())
    connection.execute(
        "CREATE OR REPLACE TEMP MACRO rowkey_as(a, b) AS "
        "{'rowkey_as': b, 'type': typeof(a), 'value': a}"
    )


def _checked_name(name: str) -> str:
    if not (name.isidentifier() and name.isascii()):
        raise InvalidValueError(f"{name!r} cannot be the name of a function")
    return name


def _define(
    connection: DuckDBPyConnection,
    token: str,
    name: str,
    call: Callable[..., pa.Array],
    result: str,
    forms: str,
    side_effects: bool = False,
) -> None:
    """A function is seen by the whole database, but dies with the connection that made it.

    So each connection has its own, behind a temporary macro, which no other sees.
    """

    def on_a_vector(*arguments):  # type: ignore[no-untyped-def]  # DuckDB would read the types.
        return arrays.on_some_batch(call, *arguments)

    own = f"_{name}_{token}"
    options: dict[str, Any] = {"type": "arrow", "null_handling": "special"}
    connection.create_function(own, on_a_vector, None, result, side_effects=side_effects, **options)
    connection.execute(f'CREATE OR REPLACE TEMP MACRO "{name}"{forms.format(own)}')


@cache
def _forms_of_derive() -> str:
    sizes = [*((count, count) for count in range(1, _COUNTS[0] + 1))]
    sizes += [(fewer + 1, most) for fewer, most in pairwise(_COUNTS)]
    forms = []
    for least, most in sizes:
        taken = (f"p{n}" if n < least else f"p{n} := NULL::{_PADDING}" for n in range(most))
        passed = (f"typeof(p{n}), p{n}" for n in range(most))
        forms.append(f"({', '.join(taken)}) AS {{0}}({', '.join(passed)})")
    return ", ".join(forms)


def _sql_type(kind: Kind) -> str:
    return "BIGINT" if kind.type.width == 8 else "VARCHAR" if kind.type.is_text else "UUID"


def _new_keys(kind: Kind, result: str, rows: pa.ChunkedArray) -> pa.Array:
    keys = generate(kind, len(rows), text=result == "VARCHAR")
    return _as_uuids(keys) if result == "UUID" else keys


def _fnv1a(type_names: pa.ChunkedArray, column: pa.ChunkedArray) -> pa.Array:
    return hashing.fnv1a(_restored(type_names[0].as_py(), column))


def _derive(bits: int, *arguments: pa.ChunkedArray) -> pa.Array:
    parts: list[_parts.Part] = []
    columns = []
    for type_names, column in zip(arguments[::2], arguments[1::2], strict=True):
        type_name, declared = type_names[0].as_py(), None
        if type_name == _PADDING:
            break
        if type_name.startswith("STRUCT(rowkey_as "):
            declarations, type_names, column = column.flatten()
            type_name, declared = (
                type_names[0].as_py(),
                _parts.checked_type(_constant(declarations)),
            )
        parts.append(_parts.Part(f"field {len(parts) + 1}", declared, ("rowkey_as(field, '", "')")))
        columns.append(_restored(type_name, column))
    keys = hashing.derive_parts(parts, columns, bits, False)
    return _as_uuids(keys) if bits == 128 else keys


def _restored(type_name: str, column: pa.ChunkedArray) -> arrays.Column:
    if type_name == "UUID":
        return _as_uuids(convert.from_text(column, "uuid7"))
    if type_name.endswith("HUGEINT"):
        return arrays.each_cell(
            column.to_pylist(), 0, partial(_huge_integer, type_name == "HUGEINT")
        )
    if type_name == "BOOLEAN" and column.type == pa.bool8():
        return column.cast(pa.int8()).cast(pa.bool_())
    return column


def _huge_integer(signed: bool, value: bytes | Decimal) -> int:
    """It comes as a signed decimal, or under arrow_lossless_conversion as bytes."""
    raw = value if isinstance(value, bytes) else int(value).to_bytes(16, "little", signed=True)
    return int.from_bytes(raw, "little", signed=signed)


def _as_uuids(stored: pa.ChunkedArray) -> pa.Array:
    return _UUID.wrap_array(stored)


def _new_typeids(prefixes: pa.ChunkedArray) -> pa.Array:
    return generate("typeid", len(prefixes), text=True, prefix=_constant(prefixes))


def _with_constant(call: Callable[..., pa.Array]) -> Callable[..., pa.Array]:
    return lambda *arguments: call(arguments[0], *map(_constant, arguments[1:]))


def _constant(column: pa.ChunkedArray) -> Any:
    first, *others = pc.unique(column).to_pylist()
    if others or first is None:
        raise InvalidValueError("this argument must be the same in every row, and not NULL")
    return first
