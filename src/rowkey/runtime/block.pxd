cimport cython
from libc.stdint cimport int64_t, uint64_t

from rowkey.runtime cimport native


cdef class Block:
    cdef native.Cursor cursor
    cdef uint64_t end
    cdef uint64_t generation
    cdef int64_t label

    @cython.locals(number=uint64_t)
    cdef int64_t take(self) noexcept

    @cython.locals(first=uint64_t, end=uint64_t)
    cpdef object close(self)
