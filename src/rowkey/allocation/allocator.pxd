from rowkey.allocation cimport sequence as sequences


cdef class Allocator:
    cdef readonly object store
    cdef dict _by_name
    cdef object _holdings
    cdef bint _closed
    cdef object __weakref__

    cpdef sequences.Sequence named(self, object name)
