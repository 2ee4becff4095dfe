cimport cython
from cpython.pystate cimport PyThreadState
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

ctypedef uint8_t* Memory
ctypedef PyThreadState* Gil

cdef extern from "native.h" nogil:
    const uint64_t MASK64 "UINT64_MAX"
    const uint32_t MASK32 "UINT32_MAX"
    int64_t wall_ms "rk_wall_ms"()
    int64_t wall_second "rk_wall_second"()
    int64_t steady_ms "rk_steady_ms"()
    Memory scratch "rk_scratch"(Py_ssize_t size)
    uint64_t load64 "rk_load64"(Memory memory, Py_ssize_t at)
    uint64_t load32 "rk_load32"(Memory memory, Py_ssize_t at)
    uint64_t load64_big "rk_load64_big"(Memory memory, Py_ssize_t at)
    void store64 "rk_store64"(Memory memory, Py_ssize_t at, uint64_t word)
    void store32 "rk_store32"(Memory memory, Py_ssize_t at, uint32_t word)
    void store64_big "rk_store64_big"(Memory memory, Py_ssize_t at, uint64_t word)
    void copy "rk_copy"(Memory to, Py_ssize_t at, Memory source, Py_ssize_t start, Py_ssize_t size)
    bint is_same "rk_is_same"(Memory one, Py_ssize_t at, Memory other, Py_ssize_t start, Py_ssize_t size)
    void prefetch "rk_prefetch"(Memory memory, Py_ssize_t at)
    Memory table_entry "rk_table_entry"(Memory table, Py_ssize_t index)
    int64_t to_signed "rk_signed"(uint64_t word)
    uint64_t to_unsigned "rk_unsigned"(int64_t number)
    Gil release_gil "PyEval_SaveThread"()
    void regain_gil "PyEval_RestoreThread"(Gil gil)

cdef extern from "native.h":
    Memory memory "rk_memory"(object owner) except NULL
    object new_text "rk_new_text"(object cls, Memory ascii, Py_ssize_t size)
    bint is_ascii "PyUnicode_IS_ASCII"(object text)
    Memory ascii_memory "PyUnicode_1BYTE_DATA"(object text)
    Py_ssize_t text_length "PyUnicode_GetLength"(object text) except -1
    bytes utf8 "PyUnicode_AsUTF8String"(object text)
    uint64_t low_word "PyLong_AsUnsignedLongLongMask"(object number) except? 0


# In two steps, since Cython cannot add both to one class on the heap.
cdef class _Referable:
    cdef object __weakref__


cdef class Ordinary(_Referable):
    cdef dict __dict__


@cython.final
cdef class Cursor:
    cdef uint64_t value


cdef inline uint64_t step(Cursor cursor) noexcept:
    cursor.value += 1
    return cursor.value - 1


cdef inline uint64_t position(Cursor cursor) noexcept:
    return cursor.value


cdef inline bint is_same_word(uint64_t one, uint64_t other) noexcept nogil:
    return one == other


cpdef uint64_t generation() noexcept
cpdef object new_uuid(uint64_t high, uint64_t low)
cdef int sha256(Memory source, Py_ssize_t start, Py_ssize_t size, Memory out) except -1
