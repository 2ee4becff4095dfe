cimport cython
from libc.stdint cimport int64_t

cdef object _UNIX_EPOCH, _MICROSECOND

cdef object _since_1970(object when)

@cython.locals(days=int64_t, seconds=int64_t, microseconds=int64_t)
cpdef int64_t to_ms(object when) except -1
