"""All that we know of each database, in one folder each.

A folder's `__init__` defines `DATABASE`, and is found by being there. The modules beside the
folders hold what they share.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from rowkey._databases.database import Database
from rowkey._runtime import checks
from rowkey.errors import InvalidValueError

_UNKNOWN = Database()


@cache
def _by_name() -> dict[str, Database]:
    folders = [module.name for module in iter_modules(__path__) if module.ispkg]
    found = [import_module(f"{__name__}.{folder}").DATABASE for folder in folders]
    return {name: database for database in found for name in database.names}


def database_of(vendor: str) -> Database:
    """By an ORM's name for it. One that we do not know gets standard SQL, and holds no counters."""
    return _by_name().get(vendor, _UNKNOWN)


def for_counters(name: str) -> Database:
    """By a URL's scheme or an ORM's name for it."""
    names = [each for each, database in _by_name().items() if database.holds_counters]
    if name not in names:
        raise InvalidValueError(
            f"{checks.quote(name)} is not a database that rowkey knows: use {', '.join(names)}"
        )
    return _by_name()[name]
