from libc.stdint cimport int64_t

from rowkey._runtime cimport native

cdef object _substitute

cpdef int64_t now_ms() except? -1
cdef int64_t now_second() except? -1
cdef int64_t _substituted_ms() except? -1
