"""Migrations that change the type of a key: those that would damage it are refused."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from typing import Any, TypeAlias

from django.apps import apps
from django.db import migrations, models, transaction
from django.db.backends.base.schema import BaseDatabaseSchemaEditor as Editor
from django.db.migrations.operations.base import Operation
from django.db.migrations.operations.fields import FieldOperation
from django.db.migrations.state import ProjectState

from rowkey._databases.catalog import Catalog
from rowkey._databases.rewriting import Mention
from rowkey._databases.types import ColumnType
from rowkey._orm.conversion import KEEP_THE_INTEGER, KeyChange
from rowkey._orm.storage import Storage
from rowkey.django import _compat
from rowkey.django._base import OPERATION, CountedField, Field, IdField, Model
from rowkey.django._counters import FieldColumn
from rowkey.errors import ColumnTypeError

FieldChange: TypeAlias = migrations.AddField | migrations.AlterField

_SHAPE = ("column", "db_column", "primary_key", "_unique", "null", "db_index", "db_comment")


def _storage(editor: Editor, field: Field) -> Storage | None:
    return field._declared_storage(editor.connection) if isinstance(field, IdField) else None


def _catalog(editor: Editor, field: Field) -> Catalog:
    catalog = FieldColumn(editor.connection, field).catalog
    if not editor.collect_sql:
        catalog.before_writing()
    return catalog


def _referrers(field: Field) -> Iterator[Field]:
    """With or without a constraint."""
    for relation in field.model._meta.get_fields(include_parents=False, include_hidden=True):
        link = getattr(relation, "field", None)
        is_ours = isinstance(link, models.ForeignKey) and link.target_field == field
        if link and is_ours and link.model._meta.managed:
            yield link
            yield from _referrers(link)


def _generic_references() -> Iterator[tuple[Field, Field]]:
    """Each content type with its object's key. Migrations record none, so they are today's."""
    for model in apps.get_models():
        own = {field.name: field for field in model._meta.local_fields}
        kinds = [
            name
            for name, field in own.items()
            if field.related_model is apps.get_model("contenttypes.ContentType")
        ]
        # The admin's log and audit packages have the pair of columns, and no GenericForeignKey.
        pairs = {(kind, key) for kind in kinds[:1] for key in ("object_id", "object_pk")}
        if declared := {
            (each.ct_field, each.fk_field)
            for each in model._meta.private_fields
            if hasattr(each, "fk_field")
        }:
            pairs = declared
        yield from ((own[kind], own[key]) for kind, key in pairs if kind in own and key in own)


def _mentions(editor: Editor, field: Field) -> list[Mention]:
    if not (field.primary_key and apps.is_installed("django.contrib.contenttypes")):
        return []
    kinds = _catalog(editor, apps.get_model("contenttypes.ContentType")._meta.pk)
    keyed = {each.model for each in [field, *_referrers(field)] if each.primary_key}
    names = " OR ".join(
        f"app_label = {kinds.text(meta.app_label)} AND model = {kinds.text(str(meta.model_name))}"
        for model in field.model._meta.apps.get_models()
        if (meta := model._meta).concrete_model in keyed
    )
    rows = kinds.query(f"SELECT id FROM {kinds.table} WHERE {names}") if kinds.column_type() else ()
    listed = ", ".join(f"{id:d}" for (id,) in rows)
    return [
        Mention(_catalog(editor, key), f"{_catalog(editor, kind).column} IN ({listed})")
        for kind, key in (_generic_references() if listed else ())
    ]


def _change(editor: Editor, old: Field, new: Field) -> KeyChange:
    return KeyChange(
        _catalog(editor, old),
        _storage(editor, old),
        _storage(editor, new),
        str(new.db_type(editor.connection)),
        OPERATION,
        [_catalog(editor, each) for each in _referrers(old)],
        [] if editor.collect_sql else _mentions(editor, old),
        ColumnType(str(old.db_type(editor.connection))) if editor.collect_sql else None,
    )


def _is_about_ids(old: Field, new: Field) -> bool:
    if isinstance(old, CountedField) and isinstance(new, models.UUIDField):
        return True
    is_ours = isinstance(old, IdField) or isinstance(new, IdField)
    return is_ours and not (old.is_relation or new.is_relation)


def _needs_converting(editor: Editor, old: Field, new: Field) -> KeyChange | None:
    """It raises if rows would be damaged. Only an empty table is converted unasked."""
    if not _is_about_ids(old, new) or (change := _change(editor, old, new)).keeps_values():
        return None
    if not change.is_empty():
        raise change.refusal()
    return change if change.can_convert else None


def alter_field(
    editor: Editor, alter: Callable[..., None], model: Model, old: Field, new: Field
) -> None:
    if not editor.collect_sql and (change := _needs_converting(editor, old, new)):
        _convert(editor, change, alter, model, old, new)
    elif (
        editor.collect_sql
        and _is_about_ids(old, new)
        and not _change(editor, old, new).keeps_values()
    ):
        editor.collected_sql.append("-- This depends on the rows, so only `migrate` can do it.")
    else:
        alter(editor, model, old, new)


def _convert(
    editor: Editor,
    change: KeyChange,
    alter: Callable[..., None],
    model: Model,
    old: Field,
    new: Field,
) -> None:
    while editor.deferred_sql:  # Indexes and foreign keys of tables that this migration made.
        editor.execute(editor.deferred_sql.pop(0), None)
    change.convert(partial(transaction.atomic, editor.connection.alias))
    converted = copy(new)
    vars(converted).pop("unique", None)
    vars(converted).update({name: getattr(old, name) for name in _SHAPE}, db_default=old.db_default)
    alter(editor, model, converted, new)


class ConvertKey(migrations.AlterField):
    """As `AlterField`, and rewrites each value in the new field's spelling. It can be reversed.

    It converts between a UUID, a ULID and a TypeID of any prefix, and between the plain and compact
    forms of each kind. Foreign keys and generic references follow.
    """

    reduces_to_sql = False

    def database_forwards(
        self,
        app_label: str,
        schema_editor: Editor,
        from_state: ProjectState,
        to_state: ProjectState,
    ) -> None:
        """Convert the column from what it is in one state to what it is in the other."""
        for state in (from_state, to_state):
            state.clear_delayed_apps_cache()  # Else some relations are of an earlier state.
        model, after = (
            s.apps.get_model(app_label, self.model_name) for s in (from_state, to_state)
        )
        if self.allow_migrate_model(schema_editor.connection.alias, after):
            old, new = (each._meta.get_field(self.name) for each in (model, after))
            alter = type(schema_editor).alter_field
            _convert(schema_editor, _change(schema_editor, old, new), alter, model, old, new)

    def reduce(self, operation: Operation, app_label: str) -> Any:
        """A later `AlterField` cannot stand in for it."""
        return FieldOperation.reduce(self, operation, app_label)

    def describe(self) -> str:
        """Its line in a migration's plan."""
        return f"Convert key {self.name} on {self.model_name}"


def refuse_early(
    migration: migrations.Migration, state: ProjectState, editor: Editor, backwards: bool
) -> None:
    """Before its first operation, since not every database can undo one."""
    for operation in [] if editor.collect_sql else _first_changes(migration):
        known = state.models.get((migration.app_label, operation.model_name_lower))
        sides = [operation.field, known and known.fields.get(operation.name)]
        if not (known and any(isinstance(each, IdField | CountedField) for each in sides)):
            continue
        model = state.apps.get_model(migration.app_label, operation.model_name)
        if not operation.allow_migrate_model(editor.connection.alias, model):
            continue
        new = operation.field.clone()
        new.set_attributes_from_name(operation.name)
        new.model = model
        old = model._meta.get_field(operation.name) if sides[1] else None
        if not backwards and isinstance(new, IdField) and new.primary_key:
            _refuse_another_key(editor, model._meta.pk, old)
        if old and type(operation) is migrations.AlterField and not _compat.can_undo(editor):
            _needs_converting(editor, *((new, old) if backwards else (old, new)))


def _first_changes(migration: migrations.Migration) -> list[FieldChange]:
    """Each field's first, up to an operation that may prepare the rows for those after it."""
    found: dict[tuple[str, str], FieldChange] = {}
    for operation in migration.operations:
        if isinstance(operation, migrations.RunPython | migrations.RunSQL):
            break
        if isinstance(operation, FieldChange):
            found.setdefault((operation.model_name_lower, operation.name), operation)
    return list(found.values())


def _refuse_another_key(editor: Editor, key: Field, successor: Field | None) -> None:
    """Django would drop the old key's column, and leave its values in the foreign keys."""
    if successor == key or not key.concrete:
        return
    columns = [_catalog(editor, each) for each in (_referrers(key) if successor else [key])]
    if any(column.column_type() and column.has_values() for column in columns):
        remedy = f"To change its spelling, keep its name and use {OPERATION}."
        raise ColumnTypeError(
            f"{_catalog(editor, key).label} cannot be replaced by another primary key while rows "
            f"depend on it. {KEEP_THE_INTEGER if isinstance(key, models.IntegerField) else remedy}"
        )
