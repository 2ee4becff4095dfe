from rowkey.allocation cimport allocator as allocators
from rowkey.allocation cimport sequence as sequences


cdef class AsyncSequence:
    cdef readonly sequences.Sequence sync


cdef class AsyncAllocator:
    cdef readonly allocators.Allocator sync
    cdef object __weakref__
