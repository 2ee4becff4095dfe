from rowkey.allocation cimport sequence as sequences
from rowkey.runtime cimport native


cdef class Allocator(native.Ordinary):
    cdef dict _by_name

    cdef sequences.Sequence _find(self, object name)
