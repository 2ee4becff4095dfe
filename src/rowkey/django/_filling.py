"""Adding a unique id to a table that has rows. Django would give them all the same one."""

from collections.abc import Callable
from copy import copy
from functools import partial

from django.db import models, transaction
from django.db.backends.base.schema import BaseDatabaseSchemaEditor as Editor

from rowkey._orm.filling import Filler
from rowkey.django._base import Field, IdField, Model, is_only_printing
from rowkey.django._counters import FieldColumn

_FILLS = "gives each row an id of its own"


def is_filled(field: Field) -> bool:
    has_own = isinstance(field, IdField) and callable(field.default) and not field.has_db_default()
    return has_own and field.unique


def _filler(editor: Editor, model: Model, column: Field, field: Field) -> Filler:
    connection = editor.connection
    keys = [connection.ops.quote_name(str(key.column)) for key in model._meta.pk_fields]
    return Filler(
        FieldColumn(connection, column),
        keys,
        lambda: field.get_db_prep_save(field.get_default(), connection),
        partial(transaction.atomic, connection.alias),
    )


def add_field(editor: Editor, add: Callable[..., None], model: Model, field: Field) -> None:
    empty = copy(field)
    vars(empty).update(null=True, unique=False, _unique=False, db_index=False)
    empty.default = models.NOT_PROVIDED
    add(editor, model, empty)
    if field.null and not is_only_printing(editor, _FILLS):
        _filler(editor, model, empty, field).fill()
    editor.alter_field(model, empty, field)


def make_required(
    editor: Editor, alter: Callable[..., None], model: Model, old: Field, new: Field
) -> None:
    if is_only_printing(editor, _FILLS):
        return alter(editor, model, old, new)
    with _filler(editor, model, old, new).none_missing():
        return alter(editor, model, old, new)
