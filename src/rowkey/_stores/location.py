"""From a path or a URL to a store."""

import os
import re
from typing import TypeAlias, Unpack

from rowkey._databases import for_counters, url
from rowkey._runtime import checks
from rowkey._stores.memory import MemoryStore
from rowkey._stores.protocol import Store
from rowkey._stores.sql import SqlStore, TableOptions
from rowkey.errors import InvalidValueError

Location: TypeAlias = str | os.PathLike[str] | Store

_URL = r"(?:jdbc:)?([A-Za-z][A-Za-z0-9]*)(?:\+\w+)?://(.*)"
# Taken for a path, a mistyped URL would start a new counter at 1.
_NOT_A_PATH = r"(?i)^\s|^\w[\w+]+:|://|\b(host|server|dbname|password)=|:[^/\\]*@"
# `Path` makes one slash of a URL's two, and a folder may have been put in front.
_URL_AS_A_PATH = r"(?i)(^|[/\\])\w[\w+]+:[/\\]|\b(password|pwd)=|^[^/\\]*:[^/\\]*@"


def open_store(location: Location, **options: Unpack[TableOptions]) -> Store:
    if isinstance(location, os.PathLike):
        if re.search(_URL_AS_A_PATH, path := os.fsdecode(location)):
            raise InvalidValueError("the location is a URL inside a Path: pass the URL as text")
        return _sqlite_store(path, options)
    if not isinstance(location, str):
        if not isinstance(location, Store):
            raise checks.wrong_type("the location", "a path, a URL or a Store", location)
        if options:
            raise InvalidValueError("table options go with a path or a URL, not with a Store")
        return location
    match = re.fullmatch(_URL, location, re.DOTALL)
    if match is None:
        if re.search(_NOT_A_PATH, location):
            raise InvalidValueError(
                "the location is neither a plain path nor a URL such as postgresql://user@host/db"
            )
        return _sqlite_store(location, options)
    scheme, rest = match[1].lower(), match[2]
    database = for_counters(scheme)
    if database.embedded:
        if rest and (not rest.startswith("/") or "?" in rest):
            raise InvalidValueError(
                "a SQLite URL is sqlite:///relative/path or sqlite:////absolute/path, "
                "with no options"
            )
        return _sqlite_store(rest[1:] if rest else ":memory:", options)
    server = url.parse(rest)
    if (schema := server.options.pop("schema", None)) is not None:
        options.setdefault("schema", schema)
    return SqlStore(scheme, database.connector(server), label=repr(server), **options)


def _sqlite_store(path: str, options: TableOptions) -> Store:
    if path == ":memory:":
        return MemoryStore()
    if not path.strip() or "\0" in path:
        raise InvalidValueError("the location is empty or has a NUL: pass a path or a URL")
    # A counter that followed the working directory would start again at 1.
    path = os.path.realpath(os.path.expanduser(path))
    return SqlStore("sqlite", for_counters("sqlite").file_connector(path), label=path, **options)
