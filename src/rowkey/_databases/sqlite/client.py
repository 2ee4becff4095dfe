"""Opening a SQLite file, and setting up any connection to one."""

import sqlite3
from functools import partial

from rowkey._databases.connector import LOCK_TIMEOUT, Connector
from rowkey._databases.session import Session

_PRAGMAS = {
    "busy_timeout": LOCK_TIMEOUT * 1000,
    # FULL would not sync the folder, and a journal that came back would undo the commit.
    "synchronous": "EXTRA",
    # On macOS, a plain fsync does not reach the disk.
    "fullfsync": "ON",
    "checkpoint_fullfsync": "ON",
}


def connector(path: str) -> Connector:
    return Connector(sqlite3.connect, database=path)


def prepare(session: Session) -> None:
    session.assign("row_factory", None)
    session.assign("isolation_level", None)
    if isinstance(getattr(session.connection, "autocommit", None), bool):
        session.autocommit()  # From Python 3.12, this overrides the isolation level.
    for pragma, value in _PRAGMAS.items():
        if not session.is_private:
            [(before,)] = session.rows(f"PRAGMA {pragma}")
            session.undo_with(partial(session.run, f"PRAGMA {pragma} = {before:d}"))
        session.run(f"PRAGMA {pragma} = {value}")
