"""Give rows their keys as they are saved, and insist on an INSERT for a key that we made.

An UPDATE under a new key would silently overwrite an imported row.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, wraps
from typing import Any

from django.db import connections, models

from rowkey._orm.assigning import Share, assign, take_back
from rowkey.django import _compat
from rowkey.django._base import CountedField, KeyField, counted_fields
from rowkey.django._counters import source_of


def _assign(
    objects: Sequence[models.Model], fields: Iterable[CountedField], using: str
) -> list[Share]:
    rows, shares = [vars(each) for each in objects], []
    for field in fields:
        for each in objects:
            getattr(each, field.attname)  # It loads a deferred value.
        shares.append(Share(source_of(connections[using], field), field.attname, rows))
    return assign(shares)


def _save_table(
    save: Callable[[bool], bool],
    row: models.Model,
    model: type[models.Model],
    using: str,
    must_insert: bool,
    must_update: bool,
) -> bool:
    if must_update:
        return save(False)
    key = model._meta.pk
    is_new = isinstance(key, KeyField) and getattr(row, key.attname) is None
    fields = counted_fields(model)
    if not (is_new or must_insert or row._state.adding or row._state.db != using):
        fields = [field for field in fields if field is key]  # It may have been changed by hand.
    assigned = _assign([row], fields, using)
    try:
        return save(is_new)
    except BaseException:
        take_back(assigned)
        raise


def take_over_inserts(model: type[models.Model]) -> None:
    _compat.around_save_table(model, _save_table)


@cache
def take_over_bulk_inserts() -> None:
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
        assigned = []
        if fields := counted_fields(self.model._meta.concrete_model):
            objs = list(objs or ())
            assigned = _assign(objs, fields, _compat.written_to(self)) if objs else []
        try:
            made = original(
                self, objs, batch_size, ignore_conflicts, update_conflicts, *arguments, **options
            )
        except BaseException:
            take_back(assigned)
            raise
        if ignore_conflicts or update_conflicts:
            take_back(assigned)  # A row that was there already has kept another key.
        return made

    models.QuerySet.bulk_create = bulk_create  # type: ignore[method-assign, assignment]
