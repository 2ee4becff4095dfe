cimport cython
from libc.stdint cimport int64_t, uint64_t

from rowkey._runtime cimport native

cdef int64_t _SMALLEST_JUMP_MS, _second, _offset_ms
cdef uint64_t _ONE_JUMP, _jumps

cpdef uint64_t era() noexcept

@cython.locals(second=int64_t, offset_ms=int64_t)
cdef void _compare_clocks() noexcept
