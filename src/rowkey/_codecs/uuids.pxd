cimport cython

from rowkey._codecs cimport text as formats
from rowkey._runtime cimport native

cdef formats.TextFormat _FORMAT

@cython.locals(memory=native.Memory)
cpdef object from_bytes(object raw)
