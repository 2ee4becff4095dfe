from rowkey.allocation cimport allocator as allocators
from rowkey.allocation cimport sequence as sequences
from rowkey.runtime cimport native


cdef class AsyncSequence(native.Ordinary):
    cdef sequences.Sequence _sequence


cdef class AsyncAllocator(native.Ordinary):
    cdef allocators.Allocator _allocator
