cimport cython
from libc.stdint cimport uint64_t

from rowkey._codecs cimport framing, hashes
from rowkey._codecs cimport text as formats
from rowkey._runtime cimport checks, entropy, native

cdef formats.TextFormat _FORMAT
cdef object _LOWEST, _HIGHEST

cpdef uint64_t word_of(object value) except? 0

@cython.locals(word=uint64_t)
cdef uint64_t _random_word() except? 0

cdef bint _is_blank(object text) except -1

@cython.locals(data=bytes)
cdef bytes _bytes_as_in_dotnet(object value)

cdef uint64_t partition_of(uint64_t word, uint64_t count) noexcept nogil

@cython.locals(source=native.Memory, target=native.Memory, row=Py_ssize_t, word=uint64_t)
cpdef _fill(Py_ssize_t count, object out)
