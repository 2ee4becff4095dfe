"""PostgreSQL's drivers: connecting from a URL, and setting up any of their connections."""

import os
from collections.abc import Callable, Generator
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any

from rowkey._databases import url as urls
from rowkey._databases.connector import CONNECT_TIMEOUT, REPLY_TIMEOUT, Connector
from rowkey._databases.session import Session
from rowkey._databases.tls import Tls, take_demand
from rowkey._runtime.extras import needs_extra
from rowkey.errors import StoreError

_OTHER_SPELLINGS = {"applicationname": "application_name", "ssl_ca": "sslrootcert"}


def connector(url: urls.ServerUrl) -> Connector:
    with needs_extra("postgresql"):
        from psycopg import pq
    options = {_OTHER_SPELLINGS.get(key, key): value for key, value in url.options.items()}
    is_libpqs_own = options.get("sslmode") == "verify-full"
    demand = take_demand(options)
    known = [option.keyword.decode() for option in pq.Conninfo.get_defaults()]
    urls.require_known(options, known, "libpq")
    arguments = {
        "host": ",".join(host.name or "" for host in url.hosts) or None,
        "port": ",".join(str(host.port or "") for host in url.hosts) or None,
        "user": url.user,
        "password": url.password,
        "dbname": url.database,
        "connect_timeout": CONNECT_TIMEOUT,
        "fallback_application_name": "rowkey",
        "target_session_attrs": "read-write" if len(url.hosts) > 1 else None,
        "sslmode": None if demand is None else demand.name.lower().replace("_", "-"),
    }
    # Other clients check a certificate against the system's authorities, and libpq does not.
    if demand is Tls.VERIFY_FULL and not is_libpqs_own and "PGSSLROOTCERT" not in os.environ:
        import ssl

        arguments["sslrootcert"] = ssl.get_default_verify_paths().cafile or "system"
    return Connector(_connect, **arguments | options)


def _connect(**arguments: Any) -> Any:
    import psycopg

    return psycopg.connect(**arguments)


def prepare(session: Session) -> None:
    connection = session.connection
    connection.rollback()  # A caller's own set-up may have begun a transaction.
    session.autocommit()
    listen(connection, session.notices, session.undo_with)
    if hasattr(connection, "add_notice_handler"):  # psycopg 3
        from psycopg.rows import tuple_row

        wait = connection.wait
        session.assign("row_factory", tuple_row)
        # libpq has no timeout for a server that is connected but silent.
        session.undo_with(partial(_restore_wait, connection, vars(connection).get("wait")))
        connection.wait = lambda exchange, *arguments, **options: wait(
            _with_deadline(exchange), *arguments, **options
        )


def _restore_wait(connection: Any, own: object) -> None:
    vars(connection).pop("wait", None)
    if own is not None:
        connection.wait = own


def listen(
    driver: Any, notices: list[str], undo_with: Callable[[Callable[[], object]], object]
) -> None:
    """Collect the server's notices from psycopg 3 or asyncpg, and prepare no statement."""
    if hasattr(driver, "add_log_listener"):

        def from_asyncpg(_: object, notice: object) -> None:
            notices.append(str(notice))

        driver.add_log_listener(from_asyncpg)
        undo_with(partial(driver.remove_log_listener, from_asyncpg))
    elif hasattr(driver, "add_notice_handler"):

        def from_psycopg(notice: Any) -> None:
            notices.append(f"{notice.severity_nonlocalized}: {notice.message_primary}")

        def stop_listening() -> None:
            with suppress(ValueError):  # If adding it was interrupted.
                driver.remove_notice_handler(from_psycopg)

        undo_with(stop_listening)
        driver.add_notice_handler(from_psycopg)
        undo_with(partial(setattr, driver, "prepare_threshold", driver.prepare_threshold))
        driver.prepare_threshold = None


def takes_scripts(connection: Any) -> bool:
    """Whether several statements can go in one message, as with psycopg 2 and 3."""
    return hasattr(connection, "pgconn") or hasattr(connection, "get_dsn_parameters")


def _with_deadline(exchange: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    """psycopg resumes an exchange ten times a second, whether or not the socket is ready."""
    deadline = monotonic() + REPLY_TIMEOUT
    try:
        wanted = next(exchange)
        while (ready := (yield wanted)) or monotonic() < deadline:
            wanted = exchange.send(ready)
    except StopIteration as finished:
        return finished.value
    raise StoreError(f"the server did not answer within {REPLY_TIMEOUT} seconds")
