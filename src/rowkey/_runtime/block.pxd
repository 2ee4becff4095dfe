cimport cython
from libc.stdint cimport int64_t, uint64_t

from rowkey._runtime cimport native


cdef class Block:
    cdef native.Cursor cursor
    cdef uint64_t end, full_end, generation, era
    cdef int64_t label
    cdef dict rests, successors

    @cython.locals(number=uint64_t)
    cdef int64_t take(self) noexcept

    @cython.locals(position=uint64_t)
    cpdef object left(self)

    cpdef object close(self)
    cdef bint hand_over(self, Block successor) except -1

    @cython.locals(found=Block)
    cdef Block latest(self)
