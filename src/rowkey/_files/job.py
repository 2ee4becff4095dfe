"""What to add to a file, and how to find columns by the names that users type."""

import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from rowkey._keys.kinds import Kind
from rowkey._keys.types import KeyType
from rowkey._runtime import checks
from rowkey.columns import _parts
from rowkey.columns._arrays import Column
from rowkey.columns._generating import generate
from rowkey.columns._hashing import derive_parts, derived_type
from rowkey.columns._parts import Part
from rowkey.errors import InvalidValueError


class Job(NamedTuple):
    """Keys of a `kind`, or else derived from `fields`."""

    kind: Kind | None
    fields: list[str]
    parts: list[Part]
    name: str
    bits: int
    text: bool | None
    force: bool
    replace_column: bool
    separator: str | None
    encoding: str | None
    skip: int
    has_header: bool
    has_quotes: bool | None

    @property
    def key_type(self) -> KeyType[Any]:
        return derived_type(self.bits) if self.kind is None else self.kind.type

    def keys(self, rows: int, columns: Sequence[Column], text: bool) -> pa.Array:
        if self.kind is not None:
            return generate(self.kind, rows, text=text)
        return derive_parts(self.parts, columns, self.bits, text)

    def written_keys(self, rows: int, columns: Sequence[Column]) -> pa.Array:
        """For a file of text, where a key that is not text is its number."""
        if self.text is False and self.key_type.width == 16:
            raise InvalidValueError("--no-text needs Parquet for a 128-bit key")
        return self.keys(rows, columns, self.text is not False).cast(pa.large_string())

    def field_positions(self, names: list[str]) -> list[int]:
        positions = [position(field, names) for field in self.fields]
        if -1 in positions:
            missing = self.fields[positions.index(-1)]
            raise InvalidValueError(f"there is no column {missing!r} among {checks.quote(names)}")
        return positions

    def replaced_position(self, names: list[str]) -> int:
        """The column that the keys replace, or -1."""
        found = position(self.name, names)
        if found >= 0 and not self.replace_column:
            raise InvalidValueError(
                f"there is a column {names[found]!r} already: pass another --name, or "
                "--replace-column to drop it"
            )
        return found


def declared_parts(fields: list[str], declarations: list[str]) -> list[Part]:
    """From each `--type FIELD=TYPE`."""
    names, types = list(dict.fromkeys(fields)), dict[str, str | None]()
    for declaration in declarations:
        name, _, type_name = declaration.rpartition("=")
        if (found := position(name, names)) < 0 or names[found] in types:
            raise InvalidValueError(
                f"--type {declaration}: expected FIELD=TYPE, once for a field of --derive"
            )
        types[names[found]] = _parts.checked_type(type_name.lower())
    if fields:
        _parts.check_count(len(fields))
    return [
        Part(f"the column {name!r}", types.get(name), (f"--type {name}=", "")) for name in fields
    ]


def position(wanted: str, names: list[str]) -> int:
    """An exact match, else one that ignores letter case, padding and how accents are stored."""
    for normal in (str, lambda name: unicodedata.normalize("NFC", name.strip().casefold())):
        found = [number for number, name in enumerate(names) if normal(name) == normal(wanted)]
        if len(found) > 1:
            raise InvalidValueError(f"{len(found)} columns are called {wanted!r}")
        if found:
            return found[0]
    return -1
