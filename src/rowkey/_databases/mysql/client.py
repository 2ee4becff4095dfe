"""MySQL's drivers: connecting from a URL through PyMySQL, and setting up any connection."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from inspect import signature
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    from ssl import SSLContext

_SETTINGS = {
    "autocommit": "1",
    "innodb_lock_wait_timeout": str(LOCK_TIMEOUT),
    "lock_wait_timeout": str(LOCK_TIMEOUT),
    "sql_mode": "STRICT_ALL_TABLES",
    "time_zone": "+00:00",  # A table's time of creation is shown in it.
}
_OTHER_SPELLINGS = {
    "sslca": "ssl_ca",
    "sslrootcert": "ssl_ca",
    "sslcert": "ssl_ca",  # Prisma's name for the server's certificate.
    "socket": "unix_socket",
    "encoding": "charset",
}
_AUTHORITIES = ("ssl_ca", "ssl_capath")
_FILES = (*_AUTHORITIES, "ssl_cert", "ssl_key", "ssl_key_password")
_NUMBERS = ("connect_timeout", "read_timeout", "write_timeout", "client_flag", "max_allowed_packet")
_FLAGS = ("autocommit", "binary_prefix", "local_infile", "use_unicode")
_TAKE_OBJECTS = ("auth_plugin_map", "conv", "cursorclass", "defer_connect")


def connector(url: urls.ServerUrl) -> Connector:
    with needs_extra("mysql"):
        import pymysql
    given = {_OTHER_SPELLINGS.get(key, key): value for key, value in url.options.items()}
    demand = take_demand(given)
    files = {option: given.pop(option) for option in _FILES if option in given}
    known = signature(pymysql.connect).parameters.keys() - _TAKE_OBJECTS
    urls.require_known(given, known, "PyMySQL")
    if demand is None and files:  # As in MySQL's own clients.
        demand = Tls.VERIFY_CA if files.keys() & _AUTHORITIES else Tls.REQUIRE
    elif demand is Tls.PREFER and files:
        demand = Tls.REQUIRE
    if demand is not None and demand >= Tls.REQUIRE:
        require_version("PyMySQL", (1, 2), "connects without TLS if the server has none")
        _context(demand, files)  # So that a missing file is found now.
    arguments: dict[str, Any] = {
        "user": url.user,
        "password": url.password and url.password.encode(),  # PyMySQL would use Latin-1.
        "database": url.database,
        "connect_timeout": CONNECT_TIMEOUT,
        "read_timeout": REPLY_TIMEOUT,
        "write_timeout": REPLY_TIMEOUT,
    }
    for option, value in given.items():
        read = urls.number if option in _NUMBERS else urls.flag if option in _FLAGS else None
        arguments[option] = read(option, value) if read else value
    return Connector(_connect, hosts=url.hosts, demand=demand, files=files, **arguments)


def _context(demand: Tls, files: dict[str, str]) -> "SSLContext":
    import ssl

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = demand is Tls.VERIFY_FULL
    try:
        if files.keys() & _AUTHORITIES:
            context.load_verify_locations(files.get("ssl_ca"), files.get("ssl_capath"))
        elif demand is not Tls.REQUIRE:
            context.load_default_certs()
        if "ssl_cert" in files:
            password = files.get("ssl_key_password")
            context.load_cert_chain(files["ssl_cert"], files.get("ssl_key"), password)
    except OSError as error:
        raise InvalidValueError(
            f"a certificate that the URL names cannot be read: {error}"
        ) from None
    if demand is Tls.REQUIRE:
        context.verify_mode = ssl.CERT_NONE
    return context


def _connect(
    hosts: list[urls.Host], files: dict[str, str], demand: Tls | None = None, **arguments: Any
) -> Any:
    """To the first of the hosts that takes writes, or else to the last."""
    import pymysql

    def connect(host: urls.Host) -> Any:
        secure = _context(demand, files) if demand and demand >= Tls.REQUIRE else None
        connection: Any = pymysql.connect(
            host=host.name,
            port=host.port or 0,
            ssl=secure,
            ssl_disabled=secure is None,
            defer_connect=True,
            **arguments,
        )
        if secure is None and demand is not Tls.DISABLE and hasattr(connection, "_ssl_required"):
            # As PyMySQL's default, TLS if it is offered. That loads the system's certificates,
            # which it does not use, and takes several times as long as all the rest.
            connection.ssl, connection.ctx = True, _context(Tls.REQUIRE, {})
        connection.connect()
        return connection

    for host in hosts[:-1]:
        with suppress(pymysql.OperationalError):
            connection = connect(host)
            cursor = connection.cursor()
            cursor.execute("SELECT @@read_only")
            if cursor.fetchall()[0][0] in (0, "OFF"):
                return connection
            connection.close()
    return connect(hosts[-1])


def prepare(session: Session, text: Callable[[str], str]) -> None:
    def apply(settings: dict[str, str]) -> None:
        assignments = (
            f"{name} = {value if value.isdecimal() else text(value)}"
            for name, value in settings.items()
        )
        session.run(f"SET {', '.join(assignments)}")

    if not session.is_private:
        [values] = session.rows("SELECT " + ", ".join(f"@@{name}" for name in _SETTINGS))
        before = dict(zip(_SETTINGS, map(setting_text, values), strict=True))
        session.undo_with(partial(apply, before))
        session.run("COMMIT")  # A caller's own set-up may have begun a transaction.
    apply(_SETTINGS)


def setting_text(value: object) -> str:
    """A setting comes as a number, as text or as bytes, by the server and the driver."""
    return value.decode() if isinstance(value, bytes | bytearray) else str(value)
