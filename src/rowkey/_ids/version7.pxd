cimport cython
from libc.stdint cimport uint64_t

from rowkey._runtime cimport checks, entropy, native, ticker

cdef ticker.Ticker _ticker
cdef uint64_t _RANDOM_BITS

cdef (uint64_t, uint64_t) words(uint64_t ms, uint64_t counter, uint64_t random) noexcept nogil

@cython.locals(ms=uint64_t, counter=uint64_t)
cdef (uint64_t, uint64_t) new_words(size_t position) except *

@cython.locals(high=uint64_t, low=uint64_t)
cpdef object uuid7()

@cython.locals(position=Py_ssize_t, high=uint64_t, low=uint64_t)
cpdef list uuid7_many(object count)

@cython.locals(source=native.Memory, target=native.Memory, gil=native.Gil, row=Py_ssize_t,
               high=uint64_t, low=uint64_t)
cpdef _fill(uint64_t ms, uint64_t first, Py_ssize_t count, object out)
