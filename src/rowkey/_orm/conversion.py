"""A migration changes a key column's type: whether that keeps its rows, and the way that does."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any
from uuid import UUID

from rowkey._databases.catalog import Catalog
from rowkey._databases.rewriting import Mention
from rowkey._databases.types import ColumnType, Form
from rowkey._keys import spellings, types
from rowkey._keys.types import KeyType
from rowkey._orm.storage import Storage
from rowkey._runtime import checks
from rowkey.errors import ColumnTypeError, InvalidValueError

KEEP_THE_INTEGER = (
    "An integer key cannot become another kind of id, nor the reverse: keep the key, and add the "
    "id beside it as a unique column."
)


def stock_storage(column: Catalog, declared: ColumnType) -> Storage | None:
    """Of a column that is not ours. `None` if it may hold any text."""
    if declared.form in (None, Form.TEXT):
        return None
    assert declared.form is not None
    key_type: KeyType[Any] = types.INTEGER if declared.form is Form.INTEGER else types.PLAIN_UUID
    return Storage(key_type, column.database, declared.form)


class KeyChange:
    """`old` and `new` are `None` for a column that is not ours, or whose kind is not known.

    `referrers` are the columns that refer to it, if the database does not say so. `mentions` hold
    its text, and `operation` is the ORM's that converts. For SQL that is only printed, `printed` is
    the old type, and the database is asked nothing.
    """

    def __init__(
        self,
        column: Catalog,
        old: Storage | None,
        new: Storage | None,
        new_type: str,
        operation: str,
        referrers: Sequence[Catalog] = (),
        mentions: Sequence[Mention] = (),
        printed: ColumnType | None = None,
    ) -> None:
        self._column, self._operation, self._referrers = column, operation, referrers
        self._new_type, self._all_mentions = ColumnType(new_type), mentions
        self._rewriter = column.database.rewriter()(column.database, column.query)
        self.real = real = printed or column.column_type() or ColumnType("")
        self._is_printed = printed is not None
        if old and real.form and not old.fits(real):  # As in a table of rowkey 0.1.
            old = Storage(old.key_type, column.database, real.form)
        self._old = old or stock_storage(column, real)
        self._new = new or stock_storage(column, self._new_type)

    @cached_property
    def _family(self) -> list[Catalog]:
        return [] if self._is_printed else self._rewriter.family([self._column, *self._referrers])

    @cached_property
    def _mentions(self) -> list[Mention]:
        """Those that would be out of date."""
        old, new = self._old, self._new
        if old and (not new or old.key_type.is_spelled_like(new.key_type)):
            return []
        return [
            mention
            for mention in self._all_mentions
            if mention.column.column_type() and mention.column.has_values(mention.condition)
        ]

    @property
    def has_new_type(self) -> bool:
        return self.real.is_like(self._new_type)

    def is_empty(self) -> bool:
        return not any(column.has_values() for column in self._family)

    def keeps_values(self) -> bool:
        """Whether the database's own cast leaves every value as the new type would write it."""
        old, new = self._old, self._new
        if not old:
            return not new or self._holds_only(new)
        is_uuid = old.key_type.cls is UUID and old.form is not Form.BYTES
        if not new:
            length = 32 if old.form is Form.HEX else old.key_type.text_length
            is_text = is_uuid or old.form is Form.TEXT or old.key_type.cls is int
            return (
                is_text and self._new_type.form is Form.TEXT and self._new_type.has_room_for(length)
            )
        is_alike = old.key_type.is_spelled_like(new.key_type)
        if old.form is new.form:
            return is_alike or (old.form is not Form.TEXT and not self._mentions)
        return is_uuid and is_alike and {old.form, new.form} == {Form.UUID, Form.TEXT}

    def _holds_only(self, new: Storage) -> bool:
        if self.real.form is not Form.TEXT or new.form in (Form.BYTES, Form.INTEGER):
            return False
        if self._is_printed:
            return False
        parse = types.PLAIN_UUID.parse if new.form is Form.UUID else new.write
        try:
            return all(
                parse(text) == text or (new.form is Form.UUID and new.key_type.cls is UUID)
                for page in self._rewriter.values([self._column])
                for text, _ in page
            )
        except InvalidValueError:
            return False

    @property
    def can_convert(self) -> bool:
        return self._rewriter.can_convert and self._obstacle is None

    @cached_property
    def _obstacle(self) -> str | None:
        old, new = self._old, self._new
        if self.real.form is None or self._new_type.form is None:
            return "Only text, UUID, binary and integer columns can be converted."
        if not (old or new):
            return "Name the kind of id that it is to hold."
        if old and new and old.key_type.width != new.key_type.width:
            if int in (old.key_type.cls, new.key_type.cls):
                return KEEP_THE_INTEGER
            return "A 64-bit id and a 128-bit id cannot become each other: add a second column."
        if not self._new_type.has_room_for(self._target.key_type.text_length) and not new:
            return "The new column is too short for its ids."
        if any((column.column_type() or self.real).has_default for column in self._family):
            return "It has a default or a generator in the database: drop that in an earlier step."
        for column, _ in self._mentions:
            real = column.column_type() or self.real
            if real.form is not Form.TEXT or not real.has_room_for(
                self._target.key_type.text_length
            ):
                return (
                    f"{column.label} refers to it, and cannot hold the new text: first make that a "
                    f"text column of {self._target.key_type.text_length} characters or more."
                )
        return None

    @cached_property
    def _target(self) -> Storage:
        """A column for any text gets the text that the ids have."""
        if self._new:
            return self._new
        assert self._old is not None
        return Storage(self._old.key_type, self._column.database, Form.TEXT)

    def refusal(self) -> ColumnTypeError:
        hint = self._new.compact_hint(self.real) if self._new else ""
        remedy = (
            self._obstacle or f"To convert them, with their foreign keys, use {self._operation}."
        )
        return ColumnTypeError(
            f"{self._column.label} cannot change from {self.real.name} to {self._new_type.name} in "
            f"this way, which would damage its keys. {hint}{remedy}"
        )

    def convert(self, transaction: Callable[[], AbstractContextManager[object]]) -> None:
        if not self.real.name:
            raise InvalidValueError(f"there is no column {self._column.label} to convert")
        if self._obstacle:
            raise self.refusal()
        with self._rewriter.in_one_step(transaction):
            self._rewriter.convert(self._family, self._new_type.name, self._mentions, self._respell)

    def _respell(self, text: str, is_key: bool) -> tuple[str, str] | None:
        target = self._target
        try:
            key = target.key_type.from_stored(self._value(text, is_key))
        except InvalidValueError:
            if not is_key:
                return None
            raise ColumnTypeError(
                f"{self._column.label}, or a column that refers to it, holds {checks.quote(text)}, "
                f"which is no {target.key_type.label} in any spelling. Nothing was changed."
            ) from None
        return target.literal(target.write(key)), str(key)

    def _value(self, text: str, is_key: bool) -> UUID | int:
        if self._target.key_type.width == 16:
            return spellings.any_spelling(text)
        is_shown_as_number = self._old is not None and self._old.key_type.cls is int
        if self.real.form is Form.INTEGER if is_key else is_shown_as_number:
            return types.parse_integer(text)
        return int(types.UNIFIED.parse(text))
