cimport cython
from libc.stdint cimport int64_t, uint64_t

from rowkey._runtime cimport checks, clock, entropy, native

cdef uint64_t _VERSION_BITS, _VERSION_4, _VARIANT


cdef class Comb(native.Ordinary):
    cdef int64_t _seconds
    cdef int _prefix_bits

    cdef int64_t _block_now(self) except? -1

    @cython.locals(high=uint64_t)
    cdef object _in_block(self, int64_t block)

    @cython.locals(block=int64_t, source=native.Memory, target=native.Memory, gil=native.Gil,
                   row=Py_ssize_t, high=uint64_t, low=uint64_t)
    cpdef _fill(self, Py_ssize_t count, object out)


cdef Comb _default

@cython.locals(prefix=uint64_t)
cdef uint64_t _high(int64_t block, int prefix_bits, uint64_t random) noexcept nogil
