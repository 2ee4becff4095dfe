"""How a column holds a key, as far as the name of its SQL type tells."""

import re
from enum import Enum
from typing import NamedTuple


class Form(Enum):
    TEXT = "text"
    HEX = "32 hex digits"
    UUID = "the database's UUID type"
    BYTES = "16 bytes"
    INTEGER = "an integer"


_NAMES = {
    Form.HEX: r"char(acter)? ?\(32\)",
    Form.TEXT: r"n?(var)?char(acter|2)?\b|(tiny|medium|long|n|ci)?text\b",
    Form.UUID: r"uuid\b|uniqueidentifier\b",
    Form.BYTES: r"(var)?binary\b|(tiny|medium|long)?blob\b|bytea\b|raw\b",
    Form.INTEGER: r"(unsigned )?(tiny|small|medium|big)?int(eger|[248])?\b|number\b",
}


class ColumnType(NamedTuple):
    name: str
    """As the database or the ORM writes it."""
    has_default: bool = False

    @property
    def form(self) -> Form | None:
        """`None` for any other type, such as a domain."""
        found = (form for form, names in _NAMES.items() if re.match(names, self.name, re.I))
        return next(found, None)

    @property
    def length(self) -> int | None:
        limit = re.search(r"\((\d+)", self.name)
        return int(limit[1]) if limit else None

    def has_room_for(self, characters: int) -> bool:
        return self.length is None or self.length >= characters

    def is_like(self, other: "ColumnType") -> bool:
        return self.form is other.form and (
            self.form is not Form.TEXT or self.length == other.length
        )
