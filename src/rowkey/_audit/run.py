"""Connect, and run every check."""

import os
import sys
from contextlib import closing
from datetime import UTC, datetime

from rowkey._audit import references, room, structure, values
from rowkey._audit.findings import Finding, Inspection
from rowkey._audit.keys import read_keys
from rowkey._audit.report import Earlier, Report, add_dates, read_earlier, used
from rowkey._databases.session import require_drivers_error
from rowkey._runtime import passwords
from rowkey._stores.location import Location, open_store
from rowkey._stores.sql import SqlStore
from rowkey.errors import InvalidValueError, StoreError

_SECONDS_BEFORE_PROGRESS = 1


def audit(
    url: str | os.PathLike[str], *, since: str | os.PathLike[str] | None = None
) -> list[Finding]:
    """What is wrong with the keys of a PostgreSQL, MySQL, MariaDB or SQLite database, worst first.

    It only reads. What it could not see is a finding too, and if it cannot look at all it raises
    `StoreError`. `since` is a file that `rowkey audit --json` wrote earlier.
    """
    return examine(url, since, shows_progress=False).findings


def examine(url: Location, since: str | os.PathLike[str] | None, shows_progress: bool) -> Report:
    from tqdm import tqdm

    earlier, store = {} if since is None else read_earlier(since), open_store(url)
    if not isinstance(store, SqlStore) or not (kind := store._database.surveyor()):
        raise InvalidValueError("the audit reads PostgreSQL, MySQL, MariaDB and SQLite files")
    before = sys.exception()
    try:
        surveyor = kind(store._database, store.connect, store._file or "")
        hidden = None if shows_progress else True  # With `None`, it shows on a terminal.
        bar = tqdm(
            total=0, unit=" probes", leave=False, disable=hidden, delay=_SECONDS_BEFORE_PROGRESS
        )
        with closing(surveyor.session), bar:
            return _checked(Inspection(surveyor, bar), earlier)
    except Exception as error:
        require_drivers_error(error, before)
        cause = passwords.without_passwords(str(error))
    raise StoreError(f"cannot audit {store._where}: {cause}")


def _checked(inspection: Inspection, earlier: Earlier) -> Report:
    keys, now = read_keys(inspection), datetime.now(UTC)
    references.add_references(inspection, keys)
    add_dates(keys, earlier, now)
    keys.sort(key=lambda key: -(used(key) or 0))
    room.check(inspection, keys, now.date())
    structure.check(inspection, keys)
    values.check_uuid_text(inspection)
    values.check_random(inspection, keys)
    return Report(inspection.findings(), keys, now)
