"""The fork guard: state belongs to one generation, and a child or a reset starts another."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from os import getpid
from typing import Generic, TypeVar

from rowkey._runtime import native

State = TypeVar("State")


class PerProcess(Generic[State]):
    """A value that is made on first use, and made anew in each generation."""

    __slots__ = ("_make", "_values")

    def __init__(self, make: Callable[[], State]) -> None:
        self._make = make
        self._values: dict[int, tuple[State, int]] = {}

    def get(self) -> State:
        while (found := self._values.get(generation := native.generation())) is None:
            # No lock, which a child could inherit held: of racing threads, the first one wins.
            self._values.setdefault(generation, (self._make(), getpid()))
            for other, (_, process) in list(self._values.items()):
                # What a child inherited stays, since finalizing it could harm either process.
                if other != native.generation() and process == getpid():
                    self._values.pop(other, None)
        return found[0]


def reset() -> None:
    """Drop all held randomness, blocks, leases and connections, as a forked child does.

    Call it in a snapshot platform's after-restore hook, and after a test database is emptied.
    """
    native.new_generation()


if (
    os.environ.get("AWS_LAMBDA_INITIALIZATION_TYPE") == "snap-start"
    or "snapshot_restore_py" in sys.modules
):
    with suppress(ImportError):  # Lambda's runtime has it, but a container image may not.
        import_module("snapshot_restore_py").register_after_restore(reset)
