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
    void* rk_symbol(const char* library, const char* name)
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


ctypedef int (*Begin)(void* state) noexcept nogil
ctypedef int (*Update)(void* state, Memory data, size_t size) noexcept nogil
ctypedef int (*Finish)(Memory out, void* state) noexcept nogil
cdef Begin sha256_begin
cdef Update sha256_update
cdef Finish sha256_finish
cdef bint has_openssl = False
cdef object hashlib_sha256


def load_sha256():
    global sha256_begin, sha256_update, sha256_finish, has_openssl, hashlib_sha256
    import os
    import sys
    from hashlib import sha256 as hashlib_sha256

    library = os.fsencode(getattr(sys.modules.get("_hashlib"), "__file__", ""))
    sha256_begin = <Begin>rk_symbol(library, b"SHA256_Init")
    sha256_update = <Update>rk_symbol(library, b"SHA256_Update")
    sha256_finish = <Finish>rk_symbol(library, b"SHA256_Final")
    has_openssl = sha256_begin != NULL and sha256_update != NULL and sha256_finish != NULL
    return has_openssl


cdef int sha256(Memory source, Py_ssize_t start, Py_ssize_t size, Memory out) except -1:
    cdef uint64_t state[32]  # OpenSSL's takes 14.
    if not has_openssl:
        return sha256_by_hashlib(source + start, size, out)
    sha256_begin(state)
    sha256_update(state, source + start, size)
    sha256_finish(out, state)
    return 0


cdef int sha256_by_hashlib(Memory source, Py_ssize_t size, Memory out) except -1:
    digest = hashlib_sha256(source[:size]).digest()
    copy(out, 0, memory(digest), 0, 32)
    return 0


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
