"""Server URLs as providers and ORMs print them, parsed so that no error quotes a password."""

import re
from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from rowkey._runtime import checks
from rowkey.errors import InvalidValueError

_NOT_ENCODED = "percent-encode any of @ / ? # [ ] in its user name and password"
_PARTS = (
    r"(?:(?P<login>[^/?#]*)@)?(?P<hosts>[^/?#@]*)(?:/(?P<database>[^?#@]*))?(?:\?(?P<query>[^#]*))?"
)
_HOST = r"(?:\[(?P<bracketed>[^\]]*)\]|(?P<name>[^:\[\]]*))(?::(?P<port>[0-9]{0,5}))?"
_HIGHEST_PORT = 65_535
_FLAGS = {"true": True, "yes": True, "on": True, "1": True}
_FLAGS |= {"false": False, "no": False, "off": False, "0": False}
# These set up another client's pool, cache or driver, and say nothing of the server.
_FOR_OTHER_CLIENTS = {
    "allowpublickeyretrieval",
    "async_fallback",
    "characterencoding",
    "conn_max_age",
    "connection_limit",
    "driver",
    "parsetime",
    "pgbouncer",
    "pool",
    "pool_timeout",
    "prepared_statement_cache_size",
    "preparethreshold",
    "reconnect",
    "servertimezone",
    "statement_cache_size",
    "supa",
    "uselibpqcompat",
    "useunicode",
    "workaround",
}


class Host(NamedTuple):
    name: str | None
    port: int | None


class ServerUrl(NamedTuple):
    hosts: list[Host]
    user: str | None
    password: str | None
    database: str | None
    options: dict[str, str]
    """Their names are in lower case, with underscores for hyphens."""

    def __repr__(self) -> str:
        hosts = (f"{name or ''}{f':{port}' if port else ''}" for name, port in self.hosts)
        return f"{','.join(hosts)}/{self.database or ''}"


def parse(text: str) -> ServerUrl:
    """`text` is what follows `://`."""
    parts = re.fullmatch(_PARTS, text.strip())
    pairs = parse_qsl(parts["query"] or "", keep_blank_values=True) if parts else []
    if parts is None or _is_ambiguous(parts, pairs):
        raise InvalidValueError(f"the URL is ambiguous: {_NOT_ENCODED}")
    options: dict[str, str] = {}
    for key, value in pairs:
        key = key.lower().replace("-", "_")
        if key == "host" and key in options:  # SQLAlchemy lists hosts this way.
            value = f"{options[key]},{value}"
        elif options.get(key, value) != value:
            raise InvalidValueError(f"the URL gives the option {checks.quote(key)} twice")
        if key not in _FOR_OTHER_CLIENTS:
            options[key] = value
    hosts = [_host(each) for each in parts["hosts"].split(",")]
    if "host" in options:
        port = hosts[0].port
        hosts = [_host(each, port) for each in options.pop("host").split(",")]
    if "port" in options:
        ports = [_host(f":{each}").port for each in options.pop("port").split(",")]
        if len(ports) not in (1, len(hosts)):
            raise InvalidValueError("the URL has not one port for each host")
        hosts = [Host(host.name, ports[at % len(ports)]) for at, host in enumerate(hosts)]
    user, _, password = (parts["login"] or "").partition(":")
    return ServerUrl(
        hosts,
        options.pop("user", unquote(user)) or None,
        options.pop("password", unquote(password)) or None,
        unquote(parts["database"] or "") or None,
        options,
    )


def _is_ambiguous(parts: re.Match[str], pairs: list[tuple[str, str]]) -> bool:
    """Whether a password with a question mark may have been taken for a port and options."""
    if parts["login"] is None and parts["database"] is None and ":" in parts["hosts"]:
        return "@" in (parts["query"] or "")
    return any("@" in key for key, _ in pairs) or "[" in (parts["login"] or "")


def _host(text: str, default_port: int | None = None) -> Host:
    found = re.fullmatch(_HOST, text)
    if found is None and re.fullmatch(r"[0-9A-Fa-f]*(:[0-9A-Fa-f]*){2,7}", text):
        return Host(text, default_port)  # An IPv6 address, as an option gives it.
    if found is None or int(found["port"] or 0) > _HIGHEST_PORT:
        raise InvalidValueError(f"the URL's host or port is malformed: {_NOT_ENCODED}")
    name = unquote(found["bracketed"] or found["name"] or "")
    return Host(name or None, int(found["port"] or 0) or default_port)


def flag(option: str, value: str) -> bool:
    if value.lower() not in _FLAGS:
        raise InvalidValueError(f"the URL's option {option!r} must be true or false")
    return _FLAGS[value.lower()]


def number(option: str, value: str) -> int:
    if not (value.isascii() and value.isdecimal()):
        raise InvalidValueError(f"the URL's option {option!r} must be a whole number")
    return int(value)


def require_known(options: Collection[str], known: Collection[str], driver: str) -> None:
    """An option that is dropped might have been the one that demands TLS."""
    if unknown := [option for option in options if option not in known]:
        raise InvalidValueError(
            f"the URL has the option {checks.quote(unknown[0])}, which neither rowkey nor {driver} "
            "knows: remove it, or pass a SqlStore with a connect function of your own"
        )
