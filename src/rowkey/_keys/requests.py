"""Whether a web framework is validating a client's request, now and in this task.

They parse JSON first and validate Python values, where a client's number looks like the server's
own, and tell a validator nothing. So we wrap the call in which each does that.
"""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

import wrapt

from rowkey._keys.types import parse_integer, parse_sent_integer

is_validating = ContextVar("rowkey_is_validating", default=False)


def parse_any_integer(value: object) -> int:
    """A client's or the server's."""
    return parse_sent_integer(value) if is_validating.get() else parse_integer(value)


@contextmanager
def _validating() -> Iterator[None]:
    token = is_validating.set(True)
    try:
        yield
    finally:
        is_validating.reset(token)


def _around(call: Callable[..., object], _: object, arguments: Any, options: Any) -> object:
    with _validating():
        return call(*arguments, **options)


async def _around_async(
    call: Callable[..., Awaitable[object]], _: object, arguments: Any, options: Any
) -> object:
    with _validating():
        return await call(*arguments, **options)


_CALLS: dict[str, tuple[str, Any]] = {
    "fastapi.dependencies.utils": ("request_body_to_args", _around_async),
    "ninja.params.models": ("ParamModel.resolve", _around),
    "litestar._signature.model": ("SignatureModel.parse_values_from_connection_kwargs", _around),
}
for _module, (_name, _wrapper) in _CALLS.items():
    wrapt.register_post_import_hook(
        partial(wrapt.wrap_function_wrapper, name=_name, wrapper=_wrapper), _module
    )
