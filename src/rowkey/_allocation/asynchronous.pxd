from rowkey._allocation cimport allocator as allocators
from rowkey._allocation cimport sequence as sequences
from rowkey._runtime cimport native


cdef class AsyncSequence(native.Ordinary):
    cdef sequences.Sequence _sequence


cdef class AsyncAllocator(native.Ordinary):
    cdef allocators.Allocator _allocator
