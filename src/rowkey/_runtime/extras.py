"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager

from rowkey.errors import MissingExtraError


def adapt_when_imported(package: str, **modules: str) -> None:
    """Call `adapt` of each of our package's modules with the other module, once that is loaded."""
    from wrapt import register_post_import_hook

    for ours, theirs in modules.items():
        register_post_import_hook(f"{package}.{ours}:adapt", theirs)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into an error that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'{error.name} is not installed: run pip install "rowkey[{extra}]"', name=error.name
        ) from None
