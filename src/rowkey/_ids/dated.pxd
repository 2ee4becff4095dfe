cimport cython
from libc.stdint cimport uint64_t

from rowkey._ids cimport version7
from rowkey._runtime cimport checks, entropy, native, times

cdef int _SPARE_BITS

cdef (uint64_t, uint64_t) words_at(object when) except *

@cython.locals(high=uint64_t, low=uint64_t)
cpdef object uuid7_at(object when)
