"""The primitives that exist twice: here, and in C (native.pxd, .pyx and .h). They hold no logic.

`Memory` is a byte pointer in C and an indexable buffer here. C checks no bounds and keeps no
reference, so a caller sizes the buffer and keeps its owner alive.
"""

import itertools
import os
import time
from collections.abc import Callable
from os import getpid
from struct import Struct
from sys import modules
from typing import Any, TypeAlias, TypeVar
from uuid import UUID, SafeUUID

Memory: TypeAlias = Any
Text = TypeVar("Text", bound=str)

COMPILED = False
"""Whether this is the compiled build."""
MASK64 = 2**64 - 1
MASK32 = 2**32 - 1


class Ordinary:
    """The base of public classes. In C, it gives instances a `__dict__` and weak references."""


def _real_ns(clock: str) -> int:
    """As C reads it. A time from freezegun or time-machine would stay in the ids that follow."""
    hatch = getattr(modules.get("time_machine"), "escape_hatch", None)
    read = getattr(hatch.time, clock, None) if hatch and hatch.is_travelling() else None
    read = read or getattr(modules.get("freezegun.api"), f"real_{clock}", None)
    ns: int = (read or getattr(time, clock))()
    return ns


def wall_ms() -> int:
    may_be_moved = "time_machine" in modules or "freezegun.api" in modules
    return (_real_ns("time_ns") if may_be_moved else time.time_ns()) // 1_000_000


def wall_second() -> int:
    return wall_ms() // 1000


def steady_ms() -> int:
    return _real_ns("monotonic_ns") // 1_000_000


# One step of a cursor is atomic, which is all the locking that the hot paths need.
Cursor = itertools.count
step = next


def position(cursor: "itertools.count[int]") -> int:
    return int(repr(cursor)[len("count(") : -1])  # It has no other way to tell without a step.


_resets = 0


def generation() -> int:
    """A number that changes in a forked child, whoever made the fork, and at a reset."""
    return getpid() + _resets


def new_generation() -> None:
    global _resets
    _resets += 1 << 32


if hasattr(os, "register_at_fork"):
    # Process numbers are reused, so a descendant may come to have ours.
    os.register_at_fork(after_in_child=new_generation)


def before_bare_fork(callback: Callable[[], None], unless_empty: set[object]) -> None:
    """Call back before a fork that runs no Python hooks. Only C can see one coming."""


def keep_forever(item: object) -> None:
    """Never finalize `item`, not even when the interpreter exits."""
    import ctypes

    ctypes.pythonapi.Py_IncRef(ctypes.py_object(item))


def is_same_word(one: int, other: int) -> bool:
    """In constant time."""
    from hmac import compare_digest

    return compare_digest(_BIG64.pack(one), _BIG64.pack(other))


def never_collect(cls: type[str]) -> None:
    """Take a new class out of garbage collection, if it adds nothing to a string. Only C can."""


def release_gil() -> Any:
    """Let other threads run until `regain_gil`. Code in between may touch no object."""


def regain_gil(gil: Any) -> None:
    pass


def memory(owner: Any) -> Memory:
    return owner if type(owner) in (bytes, bytearray, list) else memoryview(owner).cast("B")


def memory_table(owners: list[Any]) -> Any:
    """An owner whose memory `table_entry` can index."""
    return [memory(owner) for owner in owners]


table_entry = list.__getitem__


scratch: Callable[[int], Memory] = bytearray
"""A little memory that lasts until the calling function returns."""

_LITTLE64, _LITTLE32, _BIG64 = Struct("<Q"), Struct("<I"), Struct(">Q")
store64, store32, store64_big = _LITTLE64.pack_into, _LITTLE32.pack_into, _BIG64.pack_into


def load64(memory: Memory, at: int) -> int:
    word: int = _LITTLE64.unpack_from(memory, at)[0]
    return word


def load32(memory: Memory, at: int) -> int:
    word: int = _LITTLE32.unpack_from(memory, at)[0]
    return word


def load64_big(memory: Memory, at: int) -> int:
    word: int = _BIG64.unpack_from(memory, at)[0]
    return word


def copy(to: Memory, at: int, source: Memory, start: int, size: int) -> None:
    to[at : at + size] = source[start : start + size]


def is_same(one: Memory, at: int, other: Memory, start: int, size: int) -> bool:
    return bool(one[at : at + size] == other[start : start + size])


def prefetch(memory: Memory, at: int) -> None:
    """Start to load that place into the processor's cache. Only C can."""


def load_sha256() -> bool:
    """Call it before `sha256`. Returns whether that needs no GIL: C may reach hashlib's OpenSSL."""
    global _hashlib_sha256
    from hashlib import sha256

    _hashlib_sha256 = sha256
    return False


_hashlib_sha256: Callable[[Memory], Any]


def sha256(source: Memory, start: int, size: int, out: Memory) -> None:
    out[:32] = _hashlib_sha256(source[start : start + size]).digest()


def to_signed(word: int) -> int:
    return word - (word >> 63 << 64)


def to_unsigned(number: int) -> int:
    return number & MASK64


low_word = to_unsigned
"""The low 64 bits of an `int` object of any size."""

is_ascii = str.isascii
ascii_memory: Callable[[str], Memory] = str.encode
text_length = str.__len__
utf8: Callable[[str], bytes] = str.encode


def new_text(cls: type[Text], ascii: Memory, size: int) -> Text:
    return str.__new__(cls, ascii[:size], "ascii")


_allocate, _assign, _UNKNOWN_SAFETY = object.__new__, object.__setattr__, SafeUUID.unknown


def new_uuid(high: int, low: int) -> UUID:
    made = _allocate(UUID)
    _assign(made, "int", high << 64 | low)
    _assign(made, "is_safe", _UNKNOWN_SAFETY)
    return made
