"""Server URLs, parsed so that no error quotes a password."""

import re
from typing import NamedTuple

from rowkey.errors import InvalidValueError

_PASSWORD = re.compile(
    r"(?<=://)([^\s:/@]*:)\S*(?=@)|((?:password|pwd|token)\s*=\s*)(?:'[^']*'|[^\s;&]+)", re.I
)
_NOT_ENCODED = "percent-encode any of @ / ? # [ ] in its user name and password"


class ServerUrl(NamedTuple):
    host: str | None
    port: int | None
    user: str | None
    password: str | None
    database: str | None
    options: dict[str, str]

    def __repr__(self) -> str:
        port = f":{self.port}" if self.port else ""
        return f"{self.host or ''}{port}/{self.database or ''}"


def parse(url: str) -> ServerUrl:
    from urllib.parse import parse_qsl, unquote, urlsplit

    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        parts = None  # Its message may quote the password.
    if parts is None:
        raise InvalidValueError(f"the URL's host or port is malformed: {_NOT_ENCODED}")
    options = dict(parse_qsl(parts.query, keep_blank_values=True))
    if "@" in parts.path + "".join(options) or parts.fragment:
        raise InvalidValueError(f"the URL is ambiguous: {_NOT_ENCODED}")
    host, user, password, database = (
        unquote(part) if part else None
        for part in (parts.hostname, parts.username, parts.password, parts.path[1:])
    )
    return ServerUrl(host, port, user, password, database, options)


def without_passwords(message: str) -> str:
    return _PASSWORD.sub(lambda match: (match[1] or match[2]) + "***", message)
