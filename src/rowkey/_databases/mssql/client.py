"""SQL Server's drivers: connecting from a URL through pymssql, and setting up any connection."""

import inspect
from functools import partial
from typing import Any

from rowkey._databases import url as urls
from rowkey._databases.connector import (
    CONNECT_TIMEOUT,
    LOCK_TIMEOUT,
    REPLY_TIMEOUT,
    Connector,
    require_version,
)
from rowkey._databases.session import Session
from rowkey._databases.tls import Tls, take_demand
from rowkey._runtime.extras import needs_extra
from rowkey.errors import InvalidValueError

_OPTION_BITS = {"NOCOUNT": 512, "XACT_ABORT": 16_384}  # In @@OPTIONS.
_NUMBERS = ("timeout", "login_timeout", "arraysize", "packet_size")


def connector(url: urls.ServerUrl) -> Connector:
    with needs_extra("mssql"):
        import pymssql
    require_version(
        "pymssql",
        (2, 6),
        "may ignore a demand for TLS, or apply our timeout to all connections",
    )
    if len(url.hosts) > 1:
        raise InvalidValueError("a SQL Server URL has one host: name the group's listener")
    arguments: dict[str, Any] = {
        "server": url.hosts[0].name,
        "port": url.hosts[0].port and str(url.hosts[0].port),
        "user": url.user,
        "password": url.password,
        "database": url.database,
        "login_timeout": CONNECT_TIMEOUT,
        "timeout": REPLY_TIMEOUT,
    }
    given = dict(url.options)
    encryption = _encryption(given)
    known = inspect.signature(pymssql.connect).parameters
    urls.require_known(given, known, "pymssql")
    for option, value in given.items():
        is_flag = isinstance(known[option].default, bool)
        read = urls.number if option in _NUMBERS else urls.flag if is_flag else None
        arguments[option] = read(option, value) if read else value
    return Connector(pymssql.connect, **arguments | encryption)


def prepare(session: Session) -> None:
    session.autocommit()
    if not session.is_private:
        [before] = session.rows("SELECT @@LOCK_TIMEOUT AS timeout, @@OPTIONS AS options")
        session.undo_with(partial(_set, session, *before))
    _set(session, LOCK_TIMEOUT * 1000, sum(_OPTION_BITS.values()))


def _set(session: Session, lock_timeout: int, options: int) -> None:
    switches = (
        f"SET {name} {'ON' if options & bit else 'OFF'}" for name, bit in _OPTION_BITS.items()
    )
    session.run("; ".join([f"SET LOCK_TIMEOUT {lock_timeout:d}", *switches]))


def _encryption(options: dict[str, str]) -> dict[str, str]:
    """Take the options that speak of TLS, and return pymssql's."""
    trusted = options.pop("trustservercertificate", "no")
    if options.get("encrypt", "").lower() == "strict":
        del options["encrypt"]
        return {"encryption": "strict"}
    demand = take_demand(options)
    if demand is None or demand < Tls.REQUIRE:
        return {}
    if demand > Tls.REQUIRE and not urls.flag("TrustServerCertificate", trusted):
        raise InvalidValueError(
            "the URL wants the server's certificate checked, which pymssql does only with "
            "Encrypt=strict (Azure SQL, and SQL Server 2022 or later): use that, or pass a "
            "SqlStore with a connect function of your own"
        )
    return {"encryption": "require"}
