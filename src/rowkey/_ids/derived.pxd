cimport cython
from libc.stdint cimport uint64_t

from rowkey._codecs cimport framing
from rowkey._runtime cimport native
from rowkey._runtime.native cimport Memory

cdef uint64_t _VERSION_BITS, _VERSION_8, _VARIANT_BITS, _VARIANT
cdef bint needs_gil

@cython.locals(digest=Memory)
cdef int write_row(Memory framed, Py_ssize_t start, Py_ssize_t size, Memory out, Py_ssize_t at) except -1

@cython.locals(out=Memory, framed=bytearray)
cdef object _derived(tuple parts)
