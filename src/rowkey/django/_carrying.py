"""Carry a column's highest key through the migrations that change where its keys come from."""

from collections.abc import Callable

from django.db import models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor as Editor

from rowkey._orm.counted import Allocated
from rowkey._orm.history import History
from rowkey.django._base import CountedField, Field, Model, counted_fields, is_only_printing
from rowkey.django._counters import FieldColumn, bindings_of


def _allocated(field: Field) -> Allocated | None:
    counted = field._counted if isinstance(field, CountedField) else None
    return counted if isinstance(counted, Allocated) else None


def _has_generator(editor: Editor, field: Field) -> bool:
    """As its migrations say. A table of rowkey 0.1 may lack the identity that they give it."""
    if isinstance(field, CountedField):
        return field._has_generator(editor.connection)
    return isinstance(field, models.AutoField)


def _history(editor: Editor, field: Field, table: str, counted: Allocated) -> History:
    column = FieldColumn(editor.connection, field, table)
    return bindings_of(editor.connection).history(column, counted)


def alter_field(
    editor: Editor, alter: Callable[..., None], model: Model, old: Field, new: Field
) -> None:
    before, after = _allocated(old), _allocated(new)
    had, has = _has_generator(editor, old), _has_generator(editor, new)
    needs_counter = (
        after
        and not has
        and (had or not before or (old.column, old.primary_key) != (new.column, new.primary_key))
    )
    needs_generator = has and ((before and not after) or (after and not had))
    counted, table = after or before, model._meta.db_table
    changes = (needs_counter or needs_generator) and isinstance(old, models.IntegerField)
    if not (counted and changes) or is_only_printing(editor, "carries the highest key over"):
        return alter(editor, model, old, new)
    top = _history(editor, old, table, before or counted).highest()
    history = _history(editor, new, table, counted)
    if had != has:
        FieldColumn(editor.connection, old, table).catalog.require_changeable_generator()
    if needs_counter:
        history.to_counter(top)
    alter(editor, model, old, new)
    if needs_generator:
        history.to_generator(top)
    return None


def alter_db_table(
    editor: Editor, rename: Callable[..., None], model: Model, old_db_table: str, new_db_table: str
) -> None:
    rename(editor, model, old_db_table, new_db_table)
    for field in counted_fields(model) if old_db_table != new_db_table else ():
        if (counted := _allocated(field)) and not editor.collect_sql:
            old_name = FieldColumn(editor.connection, field, old_db_table).catalog.raw_table
            _history(editor, field, new_db_table, counted).after_renaming(old_name)


def add_field(editor: Editor, add: Callable[..., None], model: Model, field: Field) -> None:
    """Only a generator can number the rows that are there, so the column has one for a moment."""
    counted = _allocated(field)
    if not (counted and isinstance(field, models.AutoField)) or _has_generator(editor, field):
        return add(editor, model, field)
    kind = models.AutoField if counted.bits == 32 else models.BigAutoField
    stock: Field = kind(primary_key=True, db_column=field.db_column, db_comment=field.db_comment)
    stock.set_attributes_from_name(field.name)
    stock.model = model
    add(editor, model, stock)
    return editor.alter_field(model, stock, field)
