cimport cython

from rowkey.codecs cimport text as formats
from rowkey.runtime cimport native

cdef formats.TextFormat _FORMAT

@cython.locals(memory=native.Memory)
cpdef object from_bytes(object raw)
