from rowkey._allocation cimport sequence as sequences
from rowkey._runtime cimport native


cdef class Allocator(native.Ordinary):
    cdef dict _by_name

    cdef sequences.Sequence _find(self, object name)
