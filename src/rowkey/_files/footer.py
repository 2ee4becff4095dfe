"""A Parquet file's footer as a tree, with whatever fields it has, so that none is lost.

The numbers of the fields are those of parquet.thrift.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from thrift.protocol.TCompactProtocol import TCompactProtocol
from thrift.Thrift import TType
from thrift.transport.TTransport import TMemoryBuffer

from rowkey.errors import InvalidValueError

MAGIC = b"PAR1"
# Of the file.
SCHEMA, ROW_GROUPS, NOTES, CREATED_BY, COLUMN_ORDERS, ENCRYPTION = 2, 4, 5, 6, 7, 8
# Of an element of the schema.
PHYSICAL_TYPE, CHILDREN = 1, 5
# Of a row group.
CHUNKS, GROUP_BYTES, ROWS, SORTED_BY, GROUP_START, GROUP_SIZE, ORDINAL = 1, 2, 3, 4, 5, 6, 7
# Of a column's chunk.
OTHER_FILE, CHUNK_START, DETAILS, PAGE_INDEXES = 1, 2, 3, (4, 5, 6, 7)
# Of its details.
VALUES, BYTES, SIZE, DATA_PAGE, INDEX_PAGE, DICTIONARY_PAGE, STATISTICS = 5, 6, 7, 9, 10, 11, 12
BLOOM_FILTER, PAGE_COUNTS = (14, 15), (13, 16)
# Of its statistics, each in an old and a new form.
HIGHEST, LOWEST = (1, 5), (2, 6)
# Of a note, and of a column that the rows are sorted by.
KEY, VALUE, COLUMN = 1, 2, 1

_SCALARS = {
    TType.BOOL: "Bool",
    TType.BYTE: "Byte",
    TType.I16: "I16",
    TType.I32: "I32",
    TType.I64: "I64",
    TType.DOUBLE: "Double",
    TType.STRING: "Binary",
}


class Struct(dict[int, Any]):
    """Values by field number, with the Thrift `types` that they had."""

    types: dict[int, int]

    def drop(self, *numbers: int) -> None:
        for number in numbers:
            self.pop(number, None)

    def change(self, number: int, value: int) -> None:
        """If that optional field is there."""
        if number in self:
            self[number] = value


class Items(list[Any]):
    """A list, with the Thrift `type` of its items."""

    type: int


def read(file: pa.NativeFile) -> Struct:
    """Of a file that pyarrow has opened, so the footer is well formed."""
    end = file.size() - 4 - len(MAGIC)
    size = int.from_bytes(file.read_at(4, end), "little")
    protocol = TCompactProtocol(TMemoryBuffer(file.read_at(size, end - size)))
    tree: Struct = _read(protocol, TType.STRUCT)
    return tree


def ending(tree: Struct) -> bytes:
    """The last bytes of a file with that footer."""
    _write(TCompactProtocol(out := TMemoryBuffer()), TType.STRUCT, tree)
    data: bytes = out.getvalue()
    return data + len(data).to_bytes(4, "little") + MAGIC


def _read(protocol: Any, kind: int) -> Any:
    if kind in _SCALARS:
        return getattr(protocol, f"read{_SCALARS[kind]}")()
    if kind == TType.LIST:
        items = Items()
        items.type, count = protocol.readListBegin()
        items.extend(_read(protocol, items.type) for _ in range(count))
        protocol.readListEnd()
        return items
    if kind != TType.STRUCT:
        raise InvalidValueError("the Parquet footer has a kind of field that stamp cannot keep")
    struct = Struct()
    struct.types = {}
    protocol.readStructBegin()
    while (field := protocol.readFieldBegin())[1] != TType.STOP:
        _, struct.types[field[2]], number = field
        struct[number] = _read(protocol, struct.types[number])
        protocol.readFieldEnd()
    protocol.readStructEnd()
    return struct


def _write(protocol: Any, kind: int, value: Any) -> None:
    if kind in _SCALARS:
        getattr(protocol, f"write{_SCALARS[kind]}")(value)
    elif kind == TType.LIST:
        protocol.writeListBegin(value.type, len(value))
        for item in value:
            _write(protocol, value.type, item)
        protocol.writeListEnd()
    else:
        protocol.writeStructBegin("")
        for number, item in value.items():
            protocol.writeFieldBegin("", value.types[number], number)
            _write(protocol, value.types[number], item)
            protocol.writeFieldEnd()
        protocol.writeFieldStop()
        protocol.writeStructEnd()


def top_columns(schema: list[Struct]) -> Iterator[tuple[slice, slice]]:
    """For each, its elements of the schema and its chunks of a row group."""
    element, leaf = 1, 0
    while element < len(schema):
        first_element, first_leaf, pending = element, leaf, 1
        while pending:
            children = schema[element].get(CHILDREN, 0)
            leaf += not children and PHYSICAL_TYPE in schema[element]
            element, pending = element + 1, pending + children - 1
        yield slice(first_element, element), slice(first_leaf, leaf)
