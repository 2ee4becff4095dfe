cimport cython
from libc.stdint cimport int64_t

from rowkey.runtime cimport block


@cython.final
cdef class Sequence:
    cdef readonly object allocator, name, options
    cdef block.Block block
    cdef object __weakref__

    @cython.locals(key=int64_t)
    cdef int64_t draw(self) except -2

    @cython.locals(key=int64_t, current=block.Block)
    cpdef int64_t poll(self) except -2
