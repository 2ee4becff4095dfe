"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager

from rowkey.errors import MissingExtraError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into an error that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'{error.name} is not installed: run pip install "rowkey[{extra}]"', name=error.name
        ) from None
