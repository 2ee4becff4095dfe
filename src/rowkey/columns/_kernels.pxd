cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from rowkey._codecs cimport framing, hashes
from rowkey._ids cimport derived, unified
from rowkey._runtime cimport native
from rowkey._runtime.native cimport Gil, Memory

cdef Py_ssize_t _OFFSETS32, _OFFSETS64, _LONGEST_INLINE_VIEW, _ROWS_IN_CACHE


@cython.final
cdef class Field:
    cdef tuple owners
    cdef Py_ssize_t layout, offset, growth
    cdef Field following
    cdef uint8_t tag
    cdef int64_t units_per_second
    cdef bint has_nulls
    cdef Memory validity
    cdef Memory values
    cdef Memory data

    cdef inline bint is_null(self, Py_ssize_t row) noexcept nogil

    @cython.locals(values=Memory, buffer=Memory, start=Py_ssize_t, end=Py_ssize_t, size=Py_ssize_t)
    cdef inline (Memory, Py_ssize_t, Py_ssize_t) locate(self, Py_ssize_t row) noexcept nogil

    @cython.locals(row=Py_ssize_t, size=Py_ssize_t)
    cdef void most_framed_bytes(self, Py_ssize_t first, Py_ssize_t count, Memory sizes) noexcept nogil

    @cython.locals(tag=uint8_t, row=Py_ssize_t, at=Py_ssize_t, source=Memory, start=Py_ssize_t,
                   size=Py_ssize_t)
    cdef void frame(self, Py_ssize_t first, Py_ssize_t count, Memory out, Memory ends) noexcept nogil

    @cython.locals(seconds=int64_t, rest=int64_t)
    cdef Py_ssize_t put_time(self, Memory out, Py_ssize_t at, int64_t units) noexcept nogil


@cython.locals(row=Py_ssize_t, total=Py_ssize_t, size=Py_ssize_t)
cdef Py_ssize_t _lay_out(Field field, Py_ssize_t first, Py_ssize_t rows, Memory starts, Memory ends) noexcept nogil

@cython.locals(target=Memory, starts=Memory, ends=Memory, memory=Memory, field=Field, linked=Field,
               gil=Gil, first=Py_ssize_t, rows=Py_ssize_t, row=Py_ssize_t, room=Py_ssize_t,
               size=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t, high=uint64_t, low=uint64_t)
cpdef derive_rows(list fields, Py_ssize_t count, object out, bint wide)

@cython.locals(target=Memory, source=Memory, doubtful=bint, gil=Gil, row=Py_ssize_t,
               start=Py_ssize_t, size=Py_ssize_t, word=uint64_t)
cpdef bint fnv1a_rows(Field field, Py_ssize_t count, object out) except -1

@cython.locals(source=Memory, target=Memory, gil=Gil, row=Py_ssize_t, number=uint64_t)
cpdef partition_rows(object rows, Py_ssize_t count, object out, uint64_t partitions)

@cython.locals(source=Memory, target=Memory, gil=Gil, row=Py_ssize_t, at=Py_ssize_t, word=uint64_t)
cpdef bit_rows(object rows, Py_ssize_t count, object out, int shift, uint64_t mask)
