cimport cython
from libc.stdint cimport int64_t, uint64_t

from rowkey._runtime cimport block, clock, entropy, native


cdef class Ticker:
    cdef block.Block tick
    cdef object __weakref__

    @cython.locals(tick=block.Block, counter=int64_t)
    cdef (uint64_t, uint64_t) next(self, size_t position) except *

    @cython.locals(tick=block.Block, counter=int64_t)
    cdef int64_t poll(self) except -2

    @cython.locals(old=block.Block, new=block.Block, now=int64_t)
    cpdef object try_take(self, object count)
