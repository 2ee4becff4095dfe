cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from rowkey._codecs cimport framing
from rowkey._runtime cimport native
from rowkey._runtime.native cimport Gil, Memory

cdef Py_ssize_t _OFFSETS32, _OFFSETS64, _LONGEST_INLINE_VIEW, IN_CACHE
cdef uint8_t _ALREADY_FRAMED, _SCALED, _TEXT_OR_NULL, _FIRST_BYTE_OF_ACCENTS


@cython.final
cdef class Field:
    cdef tuple owners
    cdef Py_ssize_t layout, count, offset, growth
    cdef Field following
    cdef uint8_t tag
    cdef int64_t scale
    cdef bint has_nulls
    cdef Memory validity
    cdef Memory values
    cdef Memory data

    cdef inline bint is_null(self, Py_ssize_t row) noexcept nogil

    @cython.locals(values=Memory, buffer=Memory, start=Py_ssize_t, end=Py_ssize_t, size=Py_ssize_t)
    cdef inline (Memory, Py_ssize_t, Py_ssize_t) locate(self, Py_ssize_t row) noexcept nogil

    @cython.locals(differing=uint64_t, sign=uint64_t, gil=Gil, row=Py_ssize_t)
    cpdef bint fits_64_bits(self) noexcept

    @cython.locals(differing=Py_ssize_t, row=Py_ssize_t)
    cpdef bint has_only_size(self, Py_ssize_t size) noexcept

    @cython.locals(doubts=uint8_t, gil=Gil, row=Py_ssize_t, source=Memory, start=Py_ssize_t,
                   size=Py_ssize_t, at=Py_ssize_t)
    cpdef bint is_surely_trimmed(self) noexcept

    @cython.locals(row=Py_ssize_t, size=Py_ssize_t)
    cdef void most_framed_bytes(self, Py_ssize_t first, Py_ssize_t count, Memory sizes) noexcept nogil

    @cython.locals(tag=uint8_t, row=Py_ssize_t, at=Py_ssize_t, source=Memory, start=Py_ssize_t,
                   size=Py_ssize_t, units=int64_t, kept=uint8_t)
    cdef void frame(self, Py_ssize_t first, Py_ssize_t count, Memory out, Memory ends) noexcept nogil

    @cython.locals(seconds=int64_t, rest=int64_t)
    cdef Py_ssize_t put_time(self, Memory out, Py_ssize_t at, int64_t units) noexcept nogil


cdef bint _may_be_space(Memory text, Py_ssize_t start, Py_ssize_t end) noexcept nogil

@cython.locals(field=Field)
cdef Field _chained(list fields)


@cython.final
cdef class Rows:
    cdef Field field
    cdef tuple places
    cdef bytearray framed
    cdef Memory starts
    cdef Memory ends
    cdef Memory memory
    cdef Py_ssize_t first, count, size, room
    cdef Gil gil

    cdef void release(self) noexcept nogil
    cdef void hold(self) noexcept nogil
    cdef Py_ssize_t advance(self) except -1
    cdef int _grow(self) except -1
    cdef void _frame(self) noexcept nogil

    @cython.locals(starts=Memory, ends=Memory, row=Py_ssize_t, total=Py_ssize_t, size=Py_ssize_t)
    cdef Py_ssize_t _lay_out(self) noexcept nogil
