"""Take part in unedited migrations. Django has no hook for that, so we wrap its editors."""

from collections.abc import Callable
from functools import cache, partial, partialmethod, wraps
from typing import Any

from django.db.backends.base.schema import BaseDatabaseSchemaEditor as Editor
from django.db.migrations import Migration
from django.db.migrations.state import ProjectState

from rowkey.django import _carrying, _conversion, _filling
from rowkey.django._base import Field, Model


def _alter_field(
    editor: Editor,
    alter: Callable[..., None],
    model: Model,
    old_field: Field,
    new_field: Field,
    strict: bool = False,
) -> None:
    steps = [_carrying.alter_field, _conversion.alter_field]
    if old_field.null and not new_field.null and _filling.is_filled(new_field):
        steps.insert(1, _filling.make_required)
    alter = partial(alter, strict=strict)
    for step in steps:  # The last is the outermost.
        alter = partial(_through, step, alter)
    alter(editor, model, old_field, new_field)


def _through(
    step: Callable[..., None], inner: Callable[..., None], editor: Editor, *arguments: object
) -> None:
    step(editor, inner, *arguments)


def _add_field(editor: Editor, add: Callable[..., None], model: Model, field: Field) -> None:
    is_filled = _filling.is_filled(field) and not field.primary_key
    (_filling.add_field if is_filled else _carrying.add_field)(editor, add, model, field)


@cache
def _wrap(editor: type[Editor]) -> None:
    hooks = {
        "alter_field": _alter_field,
        "alter_db_table": _carrying.alter_db_table,
        "add_field": _add_field,
    }
    if not hasattr(editor, "_rowkey_carries"):
        editor._rowkey_carries = True  # type: ignore[attr-defined]
        for name, hook in hooks.items():
            setattr(editor, name, partialmethod(hook, getattr(editor, name)))


def _refusing_early(run: Callable[..., ProjectState], backwards: bool) -> Callable[..., Any]:
    @wraps(run)
    def checked(
        self: Migration, project_state: ProjectState, schema_editor: Editor, *rest: Any, **more: Any
    ) -> ProjectState:
        _conversion.refuse_early(self, project_state, schema_editor, backwards)
        return run(self, project_state, schema_editor, *rest, **more)

    return checked


@cache
def watch_migrations() -> None:
    """Backends override these methods, so each one's class is wrapped when it is first used."""
    original = Editor.__init__

    @wraps(original)
    def __init__(self: Editor, *arguments: Any, **options: Any) -> None:
        _wrap(type(self))
        original(self, *arguments, **options)

    Editor.__init__ = __init__  # type: ignore[method-assign]
    Migration.apply = _refusing_early(Migration.apply, False)  # type: ignore[method-assign]
    Migration.unapply = _refusing_early(Migration.unapply, True)  # type: ignore[method-assign]
