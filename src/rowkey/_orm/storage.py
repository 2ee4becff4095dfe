"""How a column holds an id, and the way between the id and what a driver takes or gives."""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter
from typing import Any
from uuid import UUID, uuid4

from rowkey._codecs import text as formats
from rowkey._codecs import uuids
from rowkey._databases.catalog import Catalog
from rowkey._databases.database import Database
from rowkey._databases.types import ColumnType, Form
from rowkey._keys import spellings
from rowkey._keys.types import KeyType
from rowkey.errors import ColumnTypeError, InvalidValueError

_HEX_DIGITS = 32


def form_of(key_type: KeyType[Any], database: Database, compact: bool, has_uuids: bool) -> Form:
    """`has_uuids` is whether the ORM's own UUID column is of the database's UUID type."""
    keeps_order = database.uuid_type(key_type.in_guid_order) is not None
    if key_type.is_text and not compact:
        return Form.TEXT
    if key_type.width == 8:
        return Form.INTEGER
    if keeps_order:
        return Form.UUID
    if compact:
        return Form.BYTES
    if not has_uuids:
        return Form.HEX
    return Form.TEXT if database.scatters_uuids(key_type.uuid_version) else Form.UUID


class Storage:
    """`write` is from an id or its text to what the driver takes, and `read` is the reverse.

    Both pass `None` through. `read` ignores further arguments, so that an ORM can call it as it is.
    """

    def __init__(self, key_type: KeyType[Any], database: Database, form: Form) -> None:
        self.key_type, self.database, self.form = key_type, database, form
        self.write = self._writer()
        self.read = self._reader()

    def _writer(self) -> Callable[[object], object]:
        parse, to_stored = spellings.parser(self.key_type), self.key_type.to_stored
        encode: Callable[[Any], object] | None = {
            Form.HEX: attrgetter("hex"),
            Form.BYTES: uuids.to_bytes,
            Form.UUID: None if self.database.binds_uuids else str,
        }.get(self.form)  # type: ignore[assignment]
        if self.form is Form.TEXT:  # Some drivers do not know a subclass of `str`.
            return lambda value: None if value is None else str(parse(value))
        if encode:
            return lambda value: None if value is None else encode(to_stored(parse(value)))
        return lambda value: None if value is None else to_stored(parse(value))

    def _reader(self) -> Callable[..., Any]:
        key_type = self.key_type
        from_stored, from_bytes = key_type.from_stored, uuids.from_bytes
        if self.form is Form.TEXT and key_type.is_text:
            assert key_type.format is not None
            return formats.StoredText(key_type.format, key_type.cls, key_type.head).to_id
        if self.form is Form.BYTES:
            return lambda value, *_: None if value is None else from_stored(from_bytes(value))
        return lambda value, *_: None if value is None else from_stored(value)

    def seek(self, value: object) -> object:
        """As `write`, for a comparison: what cannot be in the column matches no row."""
        try:
            return self.write(value)
        except InvalidValueError:
            if not self.key_type.is_text:
                raise
            if self.form is Form.TEXT:
                return str(value)
            if self.key_type.width == 16 and spellings.is_some_id(value):
                return self.write(uuid4())  # NULL would match no row under NOT either.
            raise

    def literal(self, value: object) -> str:
        """What `write` or `seek` gave, in SQL."""
        if isinstance(value, bytes):
            return self.database.bytes_literal(value)
        return f"{value:d}" if isinstance(value, int) else self.database.plain_text(str(value))

    def fits(self, real: ColumnType) -> bool:
        """Whether a column of that type holds these ids as we write them."""
        if real.form is None or (real.form is self.form and self.form is not Form.TEXT):
            return True
        if self.form in (Form.BYTES, Form.INTEGER):
            return False
        if real.form is Form.TEXT:
            length = _HEX_DIGITS if self.form is Form.HEX else self.key_type.text_length
            is_text = self.form is Form.TEXT or self.key_type.cls is UUID
            return is_text and real.has_room_for(length)
        return real.form is Form.UUID and self.key_type.cls is UUID

    def require_fit(self, column: Catalog, operation: str) -> None:
        """Else a lookup would silently miss its row. `operation` is the ORM's that converts."""
        if (real := column.column_type()) and not self.fits(real):
            raise ColumnTypeError(
                f"{column.label} is a {real.name} column, but the model stores its "
                f"{self.key_type.label} as {self.form.value}. {self.compact_hint(real)}"
                f"To convert the column, migrate it with {operation}."
            )

    def compact_hint(self, real: ColumnType) -> str:
        compact = form_of(self.key_type, self.database, compact=True, has_uuids=False)
        if real.form is not compact or self.form is compact:
            return ""
        return (
            "To keep the column as it is, as rowkey 0.1 made it, add compact=True to the model, to "
            "its foreign keys' types and to its existing migrations. "
        )
