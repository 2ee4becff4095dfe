"""Connections that we open ourselves, from a URL."""

import re
import struct
from collections.abc import Callable
from typing import Any

from rowkey.errors import MissingExtraError, StoreError

LOCK_TIMEOUT = 5
CONNECT_TIMEOUT = 5
REPLY_TIMEOUT = 8


class Connector:
    """As `functools.partial`, whose repr would show the password."""

    def __init__(self, connect: Callable[..., Any], **arguments: object) -> None:
        self._connect = connect
        self._arguments = {key: value for key, value in arguments.items() if value is not None}

    def __call__(self, **overrides: object) -> Any:
        try:
            return self._connect(**self._arguments | overrides)
        except (ValueError, TypeError, LookupError, RuntimeError, struct.error) as error:
            # Drivers raise these for an odd host name or option, or a server of another kind.
            raise StoreError(f"{type(error).__name__}: {error}") from error


def require_version(driver: str, least: tuple[int, int], fault: str) -> None:
    from importlib import metadata

    found = metadata.version(driver)
    if tuple(map(int, re.findall(r"\d+", found)[:2])) < least:
        raise MissingExtraError(
            f'{driver} {found} {fault}: run pip install "{driver}>={least[0]}.{least[1]}"'
        )
