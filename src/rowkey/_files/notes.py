"""The copies of a Parquet file's schema that its writers leave in the footer, and then trust."""

import base64
import json
import re
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from rowkey.errors import InvalidValueError

# What Spark, Avro, pandas and Hugging Face call each type of key.
_NAMES = {
    pa.int64(): ("long", "long", "int64", "int64"),
    pa.string(): ("string", "string", "unicode", "string"),
    pa.binary(16): ("binary", {"type": "fixed", "name": "rowkey", "size": 16}, "bytes", "binary"),
}


def updated(label: bytes, note: bytes, key: pa.Field, replaced: str | None) -> bytes:
    """The note, with the key as the first column and without the one that it replaces."""
    try:
        if label == b"ARROW:schema":
            return _arrow(note, key, replaced)
        if change := _JSON_NOTES.get(label):
            change(tree := json.loads(note), key, replaced)
            return note if tree == json.loads(note) else json.dumps(tree).encode()
        if not re.search(rb"(?i)(schema|descriptor)$", label):
            return note
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise InvalidValueError(
        f"the footer has a schema, {label.decode(errors='replace')}, that stamp cannot keep true: "
        "add the key in the program that wrote the file"
    )


def _arrow(note: bytes, key: pa.Field, replaced: str | None) -> bytes:
    old = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(note)))
    inner = (old.metadata or {}).items()
    schema = pa.schema(
        [key, *(field for field in old if field.name != replaced)],
        {label: updated(label, each, key, replaced) for label, each in inner},
    )
    return base64.b64encode(schema.serialize())


def _put_first(fields: list[Any], new: dict[str, Any], replaced: str | None, by: str) -> None:
    fields[:] = [new, *(field for field in fields if field[by] != replaced)]


def _spark(tree: Any, key: pa.Field, replaced: str | None) -> None:
    field = {"name": key.name, "type": _NAMES[key.type][0], "nullable": True, "metadata": {}}
    _put_first(tree["fields"], field, replaced, "name")


def _avro(tree: Any, key: pa.Field, replaced: str | None) -> None:
    if not re.fullmatch(r"[A-Za-z_]\w*", key.name, re.ASCII):
        raise ValueError("Avro has no such names")
    field = {"name": key.name, "type": ["null", _NAMES[key.type][1]], "default": None}
    _put_first(tree["fields"], field, replaced, "name")


def _pandas(tree: Any, key: pa.Field, replaced: str | None) -> None:
    kind = _NAMES[key.type][2]
    field = {"name": key.name, "field_name": key.name, "pandas_type": kind, "metadata": None}
    field["numpy_type"] = "int64" if kind == "int64" else "object"
    _put_first(tree["columns"], field, replaced, "field_name")
    tree["index_columns"] = [each for each in tree["index_columns"] if each != replaced]
    # Columns that were numbered, or named on several levels, now have a plain name among them.
    levels = [level["pandas_type"] for level in tree.get("column_indexes", ())]
    if levels not in (["unicode"], ["object"], ["mixed-integer"]):
        tree["column_indexes"] = []


def _hugging_face(tree: Any, key: pa.Field, replaced: str | None) -> None:
    if features := tree.get("info", {}).get("features"):
        features.pop(replaced, None)
        value = {"dtype": _NAMES[key.type][3], "_type": "Value"}
        tree["info"]["features"] = {key.name: value, **features}


def _geo(tree: Any, key: pa.Field, replaced: str | None) -> None:
    boxes = (column.get("covering", {}).get("bbox", {}) for column in tree["columns"].values())
    if replaced in {*tree["columns"], *(path[0] for box in boxes for path in box.values())}:
        raise ValueError("the geometry would be replaced")


_JSON_NOTES: dict[bytes, Callable[[Any, pa.Field, str | None], None]] = {
    b"org.apache.spark.sql.parquet.row.metadata": _spark,
    b"parquet.avro.schema": _avro,
    b"avro.schema": _avro,
    b"pandas": _pandas,
    b"huggingface": _hugging_face,
    b"geo": _geo,
}
