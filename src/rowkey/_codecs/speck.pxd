cimport cython
from libc.stdint cimport uint32_t, uint64_t

from rowkey._runtime cimport native
from rowkey._runtime.native cimport Gil, Memory

cdef int _ROUNDS


@cython.final
cdef class Speck:
    cdef bytearray owner
    cdef Memory round_keys

    @cython.locals(x=uint32_t, y=uint32_t, number=int)
    cpdef uint64_t encrypt(self, uint64_t block) noexcept nogil

    @cython.locals(x=uint32_t, y=uint32_t, number=int)
    cpdef uint64_t decrypt(self, uint64_t block) noexcept nogil

    @cython.locals(source=Memory, target=Memory, gil=Gil, row=Py_ssize_t, block=uint64_t)
    cpdef apply_rows(self, object rows, Py_ssize_t count, object out, bint encrypt)


cdef (uint32_t, uint32_t) _round(uint32_t x, uint32_t y, uint32_t key) noexcept nogil
cdef (uint32_t, uint32_t) _undo_round(uint32_t x, uint32_t y, uint32_t key) noexcept nogil
