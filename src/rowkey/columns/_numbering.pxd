cimport cython
from libc.stdint cimport int64_t, uint64_t

from rowkey._codecs cimport hashes
from rowkey._runtime cimport native
from rowkey._runtime.native cimport Memory
from rowkey.columns cimport _rows
from rowkey.columns._rows cimport Rows

cdef int64_t _MOST_BYTES, _MOST_ROWS, _BYTES_AROUND_A_ROW, _WORD


@cython.final
cdef class Numbering:
    cdef readonly int64_t next_number
    cdef int64_t _entries, _room, _used
    cdef int _bits
    cdef bytearray _slot_owner, _entry_owner
    cdef Memory _slots
    cdef Memory _memory

    @cython.locals(rows=Rows, target=Memory, hashed=Memory, needed=int64_t, is_crowded=bint,
                   row=Py_ssize_t, entries=int64_t, number=int64_t)
    cpdef number(self, list fields, object out, bint repeats_count)

    @cython.locals(shift=int, row=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t, word=uint64_t,
                   slot=uint64_t)
    cdef void _look_ahead(self, Rows rows, Memory hashed) noexcept nogil

    @cython.locals(start=Py_ssize_t, size=Py_ssize_t, at=Py_ssize_t, word=uint64_t,
                   position=uint64_t, slot=uint64_t)
    cdef inline int64_t _find(self, Rows rows, Py_ssize_t row, Memory hashed) noexcept nogil

    cdef inline uint64_t _after(self, uint64_t position) noexcept nogil

    cdef int _grow(self, int64_t needed, int64_t entries) except -1

    @cython.locals(at=Py_ssize_t, slot=uint64_t, position=uint64_t)
    cdef void _move(self, Memory old, Py_ssize_t size) noexcept nogil
