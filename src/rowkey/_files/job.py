"""What to add to a file, and how to find columns by the names that users type."""

from typing import NamedTuple

import pyarrow as pa

from rowkey._keys.kinds import Kind
from rowkey._runtime import checks
from rowkey.columns._generating import generate
from rowkey.columns._hashing import derive_fields
from rowkey.errors import InvalidValueError


class Job(NamedTuple):
    """Keys of a `kind`, or else derived from `fields`."""

    kind: Kind | None
    fields: list[str]
    name: str
    bits: int
    text: bool
    force: bool
    separator: str | None
    encoding: str | None
    skip: int

    def keys(self, rows: int, columns: list[pa.Array], text: bool) -> pa.Array:
        if self.kind is not None:
            return generate(self.kind, rows, text=text)
        return derive_fields(self.fields, columns, self.bits, text)

    def field_positions(self, names: list[str]) -> list[int]:
        positions = [_position(field, names) for field in self.fields]
        if -1 in positions:
            missing = self.fields[positions.index(-1)]
            raise InvalidValueError(f"there is no column {missing!r} among {checks.quote(names)}")
        return positions

    def replaced_position(self, names: list[str]) -> int:
        """The column that the keys replace, or -1."""
        position = _position(self.name, names)
        if position >= 0 and not self.force:
            raise InvalidValueError(
                f"there is a column {names[position]!r} already: pass another --name, or --force "
                "to replace it"
            )
        return position


def _position(wanted: str, names: list[str]) -> int:
    """An exact match, else one that ignores letter case and padding, else -1."""
    for normal in (str, lambda name: name.strip().casefold()):
        found = [position for position, name in enumerate(names) if normal(name) == normal(wanted)]
        if len(found) > 1:
            raise InvalidValueError(f"{len(found)} columns are called {wanted!r}")
        if found:
            return found[0]
    return -1
