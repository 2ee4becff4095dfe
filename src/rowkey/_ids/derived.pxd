cimport cython
from libc.stdint cimport uint64_t

from rowkey._codecs cimport framing
from rowkey._runtime cimport native

cdef uint64_t _VERSION_BITS, _VERSION_8, _VARIANT_BITS, _VARIANT
cdef object _sha256

@cython.locals(memory=native.Memory)
cdef (uint64_t, uint64_t) words_of_framed(object framed) except *
