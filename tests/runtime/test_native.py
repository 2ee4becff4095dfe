import gc
import pickle
import sys
import uuid
import weakref

from hypothesis import example, given
from hypothesis import strategies as st

from rowkey import TypeId, UnifiedId, uuid7
from rowkey._runtime import native


@given(st.integers(0, 2**128 - 1))
@example(2**120 - 1)
@example(2**120)
def test_a_built_uuid_is_the_same_as_a_constructed_one(number):
    built = native.new_uuid(number >> 64, number % 2**64)
    constructed = uuid.UUID(int=number)
    assert type(built) is uuid.UUID
    assert (built, hash(built), built.is_safe) == (
        constructed,
        hash(constructed),
        constructed.is_safe,
    )
    assert pickle.dumps(built) == pickle.dumps(constructed)
    assert weakref.ref(built)() is built


def test_built_text_works_as_any_string():
    id = UnifiedId("DNFPVU1LD2DA4")
    assert {"DNFPVU1LD2DA4": 1}[id] == 1
    assert (id + "é", id.encode(), f"{id:>14}") == (
        "DNFPVU1LD2DA4é",
        b"DNFPVU1LD2DA4",
        " DNFPVU1LD2DA4",
    )
    assert sys.getsizeof(id) == sys.getsizeof(str.__new__(UnifiedId, "DNFPVU1LD2DA4"))


def test_ids_leak_no_memory():
    class WithDict(TypeId, prefix="a"):
        pass

    class Bare(TypeId, prefix="a"):
        __slots__ = ()

    class BelowBare(Bare):
        pass

    def churn():
        for _ in range(5000):
            BelowBare.new(), pickle.loads(pickle.dumps(TypeId(Bare.new())))
            uuid7(), UnifiedId.new(), WithDict.new(), UnifiedId.derive("a" * 300, 1)
        gc.collect()
        return sys.getallocatedblocks()

    before = churn()
    assert churn() - before < 1000
