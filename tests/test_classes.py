"""The public classes act as ordinary Python classes in both builds."""

import asyncio
import weakref
from unittest import mock

import pytest

from rowkey import (
    Allocator,
    AsyncAllocator,
    Comb,
    KeyCipher,
    MemoryStore,
    PublicIds,
    Snowflake,
    Ulid,
)
from tests.support.processes import script


def allocator():
    return Allocator(MemoryStore())


# An instance, one of its methods, and one of its attributes.
CASES = {
    "Allocator": (allocator, "next", "store"),
    "Sequence": (lambda: allocator().sequence("a"), "reserve", "name"),
    "AsyncAllocator": (lambda: AsyncAllocator(MemoryStore()), "sequence", "sync"),
    "AsyncSequence": (lambda: AsyncAllocator(MemoryStore()).sequence("a"), "__aiter__", "sync"),
    "Snowflake": (lambda: Snowflake(allocator()), "new", "layout"),
    "Comb": (Comb, "new", "block_size"),
    "KeyCipher": (lambda: KeyCipher("x" * 16, "a"), "encrypt", "name"),
    "PublicIds": (lambda: PublicIds("x" * 16, "a"), "encrypt", "prefix"),
}


@pytest.mark.parametrize(("make", "method", "attribute"), CASES.values(), ids=CASES)
def test_each_can_be_patched_subclassed_and_weakly_referred_to(make, method, attribute):
    instance = make()
    before = getattr(instance, method), getattr(instance, attribute)
    for target in (instance, type(instance)):
        with mock.patch.object(target, method, return_value="patched"):
            assert getattr(instance, method)() == "patched"
    with mock.patch.object(instance, attribute, "patched"):
        assert getattr(instance, attribute) == "patched"
    assert (getattr(instance, method), getattr(instance, attribute)) == before
    assert weakref.ref(instance)() is instance
    subclass = type("Own", (type(instance),), {method: lambda self: "own"})
    assert getattr(subclass.__new__(subclass), method)() == "own"


def test_patched_special_and_class_methods_take_effect():
    sequence = allocator().sequence("a")
    with mock.patch.object(type(sequence), "__next__", return_value=7):
        assert next(sequence) == 7
    with mock.patch.object(Ulid, "new", return_value="patched"):
        assert Ulid.new() == "patched"
    assert (next(sequence), len(Ulid.new())) == (1, 26)


def test_a_mock_with_a_classs_specification_takes_the_real_arguments():
    keys = mock.create_autospec(Allocator, instance=True)
    keys.next("orders")
    keys.next.assert_called_once_with("orders")


def test_a_patched_coroutine_can_be_awaited():
    keys = AsyncAllocator(MemoryStore())
    for target in (keys, AsyncAllocator):
        with mock.patch.object(target, "next", return_value=7):
            assert asyncio.run(keys.next("a")) == 7


def test_a_subclass_extends_its_base():
    class Offset(Allocator):
        def next(self, name):
            return super().next(name) + 100

    keys = Offset(MemoryStore())
    assert [keys.next("a"), next(keys.sequence("a")), Snowflake(keys).new() > 0] == [101, 2, True]


def test_no_use_of_an_uninitialised_instance_crashes(tmp_path):
    code = """
        import asyncio, copy, datetime, inspect, itertools, uuid
        import rowkey, rowkey.columns as columns, pyarrow
        classes = [each for name in rowkey.__all__ if inspect.isclass(each := getattr(rowkey, name))
                   and not issubclass(each, (BaseException, tuple)) and name != "Store"]
        blanks = [str.__new__(cls, text) for cls in classes if issubclass(cls, str)
                  for text in ("", "é" * 13, "x" * 26)]
        blanks += [cls.__new__(cls) for cls in classes if not issubclass(cls, str)]
        values = [1, "a", "DNFPVU1LD2DA4", None, datetime.datetime.now(datetime.UTC)]
        attempts = 0
        async def finish(awaitable): await awaitable
        def attempt(call, *arguments):
            global attempts
            attempts += 1
            try:
                if inspect.isawaitable(result := call(*arguments)): asyncio.run(finish(result))
                return result
            except Exception: pass
        for blank in blanks:
            for name in dir(type(blank)):
                if name not in dir(str) and (name[0] != "_" or name.endswith("__")):
                    member = attempt(getattr, blank, name)
                    for size in range(3):
                        for arguments in itertools.product(values, repeat=size):
                            attempt(member, *arguments)
            users = rowkey.AsyncAllocator, rowkey.AsyncSequence, rowkey.Snowflake
            for call in (repr, copy.copy, *users):
                made = attempt(call, blank)
                for name in ("new", "__anext__"): attempt(attempt(getattr, made, name))
                attempt(attempt(getattr, made, "next"), "a")
            attempt(columns.generate, blank, 3)
            attempt(columns.encrypt, pyarrow.array([1]), blank)
            attempt(columns.decrypt, ["a_" + "0" * 20], blank)
        print(attempts > 3000)
    """
    assert script(code, cwd=tmp_path) == "True"
