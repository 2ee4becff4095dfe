cimport cython
from libc.stdint cimport int64_t

from rowkey._runtime cimport block, native, snapshots


cdef class Sequence(native.Ordinary):
    cdef block.Block _block

    @cython.locals(key=int64_t)
    cdef int64_t _draw(self) except -2

    @cython.locals(key=int64_t, current=block.Block)
    cdef int64_t _in_hand(self) except -2
