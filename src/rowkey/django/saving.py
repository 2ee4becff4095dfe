"""Give rows their keys as they are saved, and insist on an INSERT for a key that we made.

Django tells a field neither the database that a row is going to nor lets it demand an INSERT, and
an UPDATE under a new key would silently overwrite an imported row. So this wraps `_save_table` on
the models that have our fields, and `QuerySet.bulk_create`.
"""

from collections.abc import Iterable
from functools import cache, wraps
from typing import Any

from django.db import connections, models, router

from rowkey import orm
from rowkey.django.counters import counted_fields, keys_of


def _assign(rows: list[Any], fields: Iterable[Any], using: str) -> list[tuple[Any, Any]]:
    """Returns each row that was given a key, with the field."""
    assigned = []
    for field in fields:
        keys, name = keys_of(connections[using], field), field.attname
        keys.skip_past(orm.highest([getattr(row, name) for row in rows]))
        keyless = [row for row in rows if getattr(row, name) is None]
        for row, key in zip(keyless, keys.many(len(keyless)), strict=True):
            setattr(row, name, key)
            assigned.append((row, field))
    return assigned


def _take_back(assigned: list[tuple[Any, Any]]) -> None:
    """Left on its object, a key whose INSERT failed would pass for an explicit one next time."""
    for row, field in assigned:
        setattr(row, field.attname, None)


def take_over_inserts(model: Any) -> None:
    if hasattr(model, "_rowkey_saves"):
        return
    model._rowkey_saves = True
    own = model.__dict__.get("_save_table")

    def _save_table(
        self: Any,
        raw: bool = False,
        cls: Any = None,
        force_insert: Any = False,
        force_update: bool = False,
        using: str = "",
        update_fields: Any = None,
    ) -> Any:
        key = cls._meta.pk
        is_new = getattr(self, key.attname) is None and hasattr(key, "kind")
        assigned = []
        if not (force_update or update_fields):
            force_insert = force_insert or is_new
            if is_new or self._state.adding or self._state.db != using or force_insert:
                assigned = _assign([self], counted_fields(cls), using)
            elif key in counted_fields(cls):
                _assign([self], [key], using)  # Its key may have been changed by hand.
        save = own.__get__(self) if own else super(model, self)._save_table
        try:
            return save(raw, cls, force_insert, force_update, using, update_fields)
        except BaseException:
            _take_back(assigned)
            raise

    model._save_table = _save_table


@cache
def take_over_bulk_inserts() -> None:
    original = models.QuerySet.bulk_create

    @wraps(original)
    def bulk_create(
        self: Any,
        objs: Any,
        batch_size: int | None = None,
        ignore_conflicts: bool = False,
        update_conflicts: bool = False,
        *arguments: Any,
        **options: Any,
    ) -> Any:
        assigned = []
        if fields := counted_fields(self.model._meta.concrete_model):
            objs = list(objs or ())
            using = self._db or router.db_for_write(self.model, **self._hints)
            assigned = _assign(objs, fields, using) if objs else []
        try:
            made = original(
                self, objs, batch_size, ignore_conflicts, update_conflicts, *arguments, **options
            )
        except BaseException:
            _take_back(assigned)
            raise
        if ignore_conflicts or update_conflicts:
            _take_back(assigned)  # A row that was there already has kept another key.
        return made

    models.QuerySet.bulk_create = bulk_create  # type: ignore[method-assign]
