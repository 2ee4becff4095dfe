"""The compiled twin of native.py, which says what each primitive is for."""

from cpython.ref cimport Py_INCREF, PyObject

from uuid import UUID, SafeUUID

cdef extern from "native.h":
    object rk_int128(uint64_t high, uint64_t low)
    Py_ssize_t rk_slot_offset(object descriptor)
    object rk_untracked(object cls)
    void rk_never_collect(object cls)
    void rk_fill_slot(object self, Py_ssize_t offset, object value)
    uint64_t* rk_wiped_word(uint64_t* otherwise)
    int rk_at_fork(void (*before)() noexcept nogil, void (*in_child)() noexcept nogil)
    Py_ssize_t PySet_GET_SIZE(PyObject* items) nogil
    bint Py_IsInitialized() nogil

COMPILED = True


cdef class _Referable:
    pass


cdef class Ordinary(_Referable):
    pass


class _Signature:
    def __get__(self, instance, cls):
        from rowkey._runtime import signatures

        if instance is None and (found := signatures.of_init(cls)) is not None:
            return found
        raise AttributeError("__signature__")


setattr(Ordinary, "__signature__", _Signature())


cdef class Cursor:
    def __cinit__(self, uint64_t first):
        self.value = first


cdef object uuid_type = UUID
cdef object unknown_safety = SafeUUID.unknown
cdef Py_ssize_t int_slot = rk_slot_offset(UUID.int)
cdef Py_ssize_t safety_slot = rk_slot_offset(UUID.is_safe)


cpdef object new_uuid(uint64_t high, uint64_t low):
    number = rk_int128(high, low)
    if not (int_slot and safety_slot):
        return uuid_type(int=number)
    made = rk_untracked(uuid_type)
    rk_fill_slot(made, int_slot, number)
    rk_fill_slot(made, safety_slot, unknown_safety)
    return made


cdef uint64_t generations = 0
cdef uint64_t ordinary_word = 0
cdef uint64_t* current = rk_wiped_word(&ordinary_word)
cdef object fork_callback = None
cdef object fork_condition = set()


cpdef uint64_t generation() noexcept:
    global generations
    if current[0] == 0:
        generations += 1
        current[0] = generations
    return current[0]


def new_generation():
    end_generation()


cdef void end_generation() noexcept nogil:
    current[0] = 0


cdef void prepare_fork() noexcept nogil:
    if Py_IsInitialized() and PySet_GET_SIZE(<PyObject*>fork_condition):
        with gil:
            fork_callback()


def before_bare_fork(callback, set unless_empty not None):
    global fork_callback, fork_condition
    fork_callback, fork_condition = callback, unless_empty


def memory_table(list owners):
    table = bytearray(sizeof(Memory) * len(owners))
    for index, owner in enumerate(owners):
        (<Memory*>memory(table))[index] = memory(owner)
    return table


def never_collect(cls):
    rk_never_collect(cls)


def keep_forever(item):
    Py_INCREF(item)


if rk_at_fork(prepare_fork, end_generation):
    raise MemoryError("cannot register the fork guard")
