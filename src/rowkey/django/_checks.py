"""System checks that find what would fail the first insert, or a password reset.

They change nothing. Those of a database run in `migrate` and in `check --database`.
"""

from collections.abc import Iterator, Sequence

from django.apps import AppConfig, apps
from django.conf import settings
from django.core import checks
from django.urls import NoReverseMatch, get_script_prefix, reverse

from rowkey._allocation.allocator import Allocator
from rowkey._allocation.sequence import Sequence as KeySequence
from rowkey._databases.catalog import SequenceCatalog
from rowkey._orm.counted import Allocated, Counted
from rowkey._stores.memory import MemoryStore
from rowkey._stores.protocol import Store
from rowkey._stores.sql import SqlStore
from rowkey.django._base import CountedField
from rowkey.django._compat import Connection
from rowkey.django._counters import FieldColumn, bindings_of, fields_in
from rowkey.django._fields import TypeIdField
from rowkey.django._packages._paths import key_of
from rowkey.errors import InvalidValueError, StoreError, UnsafeStoreError

_RESET = "account_reset_password_from_key"


@checks.register(checks.Tags.database)
def check_keys(
    app_configs: Sequence[AppConfig] | None = None,
    databases: Sequence[str] | None = None,
    **options: object,
) -> list[checks.CheckMessage]:
    models = [model for app in app_configs or apps.get_app_configs() for model in app.get_models()]
    seen: set[int] = set()
    return [
        message
        for alias in databases or ()
        for connection, field in fields_in(alias, models)
        for message in _check(connection, field, seen)
    ]


def _check(
    connection: Connection, field: CountedField, seen: set[int]
) -> Iterator[checks.CheckMessage]:
    column, counted = FieldColumn(connection, field), field._counted
    catalog = column.catalog
    if isinstance(catalog, SequenceCatalog) and counted.may_use_sequence(field.primary_key):
        found = catalog.find()
        if found and found.sequence and not catalog.may_draw(found.sequence):
            yield checks.Warning(
                "This role may not draw from the column's sequence, so the database assigns each "
                "key, and assign_keys cannot be used.",
                hint="GRANT USAGE on the sequence.",
                obj=field,
                id="rowkey.W002",
            )
        if found.sequence if found else field._has_generator(connection):
            return
    elif isinstance(counted, Allocated) and catalog.generator().is_active:
        yield checks.Warning(
            "The column still has a generator of the database's own, so an INSERT without a key "
            "can take one that a process holds.",
            hint="Migrate to this field, which drops the generator.",
            obj=field,
            id="rowkey.W003",
        )
    try:
        store = _given_store(counted) or bindings_of(connection).home.allocator(column).store
        if isinstance(store, SqlStore) and id(store) not in seen:
            seen.add(id(store))
            store._examine()
    except (UnsafeStoreError, InvalidValueError) as error:
        yield checks.Error(str(error), obj=field, id="rowkey.E001")
    except StoreError as error:  # Not an error, which would stop the migration that mends it.
        yield checks.Warning(str(error), obj=field, id="rowkey.W001")


def _given_store(counted: Counted) -> Store | None:
    given = counted.given
    if given is None or isinstance(given, Allocator):
        return given.store if given else None
    owner = given._owner if isinstance(given, KeySequence) else given._keys
    return owner.store if owner else MemoryStore()


@checks.register(checks.Tags.urls)
def check_allauth(**options: object) -> list[checks.CheckMessage]:
    if not (apps.is_installed("allauth.account") and getattr(settings, "ROOT_URLCONF", None)):
        return []
    key = key_of(apps.get_model(settings.AUTH_USER_MODEL)._meta.pk)
    if not isinstance(key, TypeIdField) or not (link := _reset_link("user")):
        return []
    if _reset_link(key._source.new()):
        return []
    route = link.removeprefix(get_script_prefix()).replace(
        "user-key", r"(?P<uidb36>\w+)-(?P<key>.+)"
    )
    return [
        checks.Warning(
            "allauth's password reset URL takes no underscore, so these users' links are 404s.",
            hint=f'Add to your urlpatterns: re_path(r"^{route}$", '
            f'allauth.account.views.password_reset_from_key, name="{_RESET}")',
            obj=key,
            id="rowkey.W004",
        )
    ]


def _reset_link(user: str) -> str | None:
    try:
        return reverse(_RESET, kwargs={"uidb36": user, "key": "key"})
    except NoReverseMatch:
        return None
