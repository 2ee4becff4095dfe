"""Give rows their keys as they are saved, and insist on an INSERT for a key that we made.

An UPDATE under a new key would silently overwrite an imported row.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, wraps
from typing import Any

from django.db import IntegrityError, connections, models, router

from rowkey._orm.assigning import (
    Share,
    assign,
    assign_ahead,
    look_first,
    skip_explicit,
    suspect,
    take_back,
)
from rowkey._runtime import checks
from rowkey.django import _compat
from rowkey.django._base import CountedField, Field, KeyField, counted_fields
from rowkey.django._compat import Fields, Rows
from rowkey.django._counters import source_of

_MADE = "rowkey_made"
"""In an object's `_state`: the database and the key of each field that `assign_keys` set."""


def _shares(objects: Sequence[models.Model], fields: Iterable[Field], using: str) -> list[Share]:
    rows, shares = [vars(each) for each in objects], []
    for field in fields:
        if not field.primary_key:
            for each in objects:
                getattr(each, field.attname)  # It loads a deferred value.
        shares.append(Share(source_of(connections[using], field), field.attname, rows))
    return shares


def _save_table(
    save: Callable[[bool], bool],
    row: models.Model,
    model: type[models.Model],
    using: str,
    must_insert: bool,
    must_update: bool,
) -> bool:
    if must_update or connections[using].needs_rollback:  # Django has its own error for that.
        return save(False)
    key, fields, state = model._meta.pk, counted_fields(model), row._state
    value = getattr(row, key.attname)
    made_in, made = vars(state).get(_MADE, {}).get(key.attname, (None, None))
    is_ours = isinstance(key, KeyField | CountedField) and value is None
    if state.adding and made is not None and made == value:
        is_ours, fields = True, [field for field in fields if field is not key or made_in != using]
    if not (is_ours or must_insert or state.adding or state.db != using):
        was_there = save(False)
        if not was_there and isinstance(key, CountedField):  # Its key was changed by hand.
            skip_explicit(source_of(connections[using], key), [value])
        return was_there
    assigned = assign(_shares([row], fields, using))
    try:
        return save(is_ours)
    except BaseException as error:
        _undo(assigned, error)
        if made is not None and isinstance(key, CountedField):
            suspect(source_of(connections[using], key))
        raise


def _undo(assigned: list[Share], error: BaseException) -> None:
    take_back(assigned)
    if isinstance(error, IntegrityError):
        for share in assigned:
            suspect(share.source)


def _insert(
    insert: Callable[[Fields], Rows],
    objects: list[models.Model],
    fields: Fields,
    returning: Fields,
    updates_conflicts: bool,
) -> Rows:
    ours = [field for field in fields if isinstance(field, CountedField)]
    if ours and updates_conflicts:  # A row that was there already has kept its own keys.
        rows = insert([*returning, *ours])
        for row, values in zip(objects, rows, strict=True):
            for field, value in zip(ours, values[len(returning) :], strict=True):
                setattr(row, field.attname, value)
        return [values[: len(returning)] for values in rows]
    if ours and len(returning) == 1 and returning[0] in ours:
        keys = [vars(row)[returning[0].attname] for row in objects]
        if not any(hasattr(kind, "resolve_expression") for kind in set(map(type, keys))):
            insert([])  # MySQL would answer 0, and the others take longer.
            return [(returning[0].get_prep_value(keys[0]),)] if len(keys) == 1 else []
    return insert(returning)


def take_over_inserts(model: type[models.Model]) -> None:
    _compat.around_save_table(model, _save_table)


@cache
def take_over_bulk_inserts() -> None:
    _compat.around_inserts_that_return(_insert)
    original = models.QuerySet.bulk_create

    @wraps(original)
    def bulk_create(
        self: Any,
        objs: Iterable[models.Model],
        batch_size: int | None = None,
        ignore_conflicts: bool = False,
        update_conflicts: bool = False,
        *arguments: Any,
        **options: Any,
    ) -> list[models.Model]:
        assigned, learns_keys = [], False
        if (fields := counted_fields(self.model._meta.concrete_model)) and objs:
            objs, using = list(objs), _compat.written_to(self)
            learns_keys = connections[using].features.can_return_rows_from_bulk_insert
            shares = _shares(objs, fields, using)
            if ignore_conflicts or update_conflicts:
                for share in shares:
                    look_first(share.source)
            assigned = assign(shares)
        try:
            made = original(
                self, objs, batch_size, ignore_conflicts, update_conflicts, *arguments, **options
            )
        except BaseException as error:
            _undo(assigned, error)
            raise
        if ignore_conflicts or (update_conflicts and not learns_keys):
            take_back(assigned)  # A row that was there already has kept another key.
        return made

    models.QuerySet.bulk_create = bulk_create  # type: ignore[method-assign, assignment]


def assign_keys(objects: Iterable[models.Model], using: str | None = None) -> None:
    """Give unsaved objects their keys now, in one round trip for each table.

    A whole graph can then be built, and inserted with `bulk_create`. The objects may be of several
    models, and those that have a key keep it. On PostgreSQL it also serves Django's own auto
    fields. Such an object is always INSERTed, and never saved over another row.
    """
    by_model: dict[type[models.Model], list[models.Model]] = defaultdict(list)
    for each in objects:
        by_model[type(each)].append(each)
    groups: dict[tuple[str, Field], list[models.Model]] = defaultdict(list)
    for model, members in by_model.items():
        if not issubclass(model, models.Model):
            raise checks.wrong_type("an object to give a key", "a model's instance", members[0])
        take_over_inserts(model)
        aliases = [using or router.db_for_write(model, instance=each) for each in members]
        for field in model._meta.fields:
            if isinstance(field, CountedField | models.AutoField):
                for alias, each in zip(aliases, members, strict=True):
                    groups[alias, field].append(each)
    keyless = {
        (alias, field): [each for each in members if getattr(each, field.attname) is None]
        for (alias, field), members in groups.items()
    }
    assign_ahead(
        [
            share
            for (alias, field), members in groups.items()
            for share in _shares(members, [field], alias)
        ],
        is_in_transaction=not any(connections[alias].get_autocommit() for alias, _ in groups),
    )
    for (alias, field), members in keyless.items():
        for each in members:
            made = vars(each._state).setdefault(_MADE, {})
            made[field.attname] = alias, getattr(each, field.attname)
    for model, members in by_model.items():
        _link_to_parents(model, members)


def _link_to_parents(model: type[models.Model], members: list[models.Model]) -> None:
    """A child model's key is its parent's."""
    for parent, link in model._meta.parents.items():
        _link_to_parents(parent, members)
        if isinstance(link, models.OneToOneField):
            for each in members:
                if getattr(each, link.attname) is None:
                    setattr(each, link.attname, getattr(each, link.target_field.attname))
