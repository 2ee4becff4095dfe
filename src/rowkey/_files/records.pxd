cimport cython
from libc.stdint cimport uint8_t, uint64_t

from rowkey._runtime cimport native
from rowkey._runtime.native cimport Gil, Memory

cdef uint8_t _QUOTE, _CR, _LF
cdef uint64_t _ONES, _TOPS, _BYTE_NUMBERS
cdef Py_ssize_t _IS_FILLED, _HAS_LINES, _CELLS, _FLAGS, _SPANS


@cython.final
cdef class Records:
    cdef readonly Py_ssize_t start, end, count, filled
    cdef tuple _owners
    cdef Memory _data
    cdef Memory _wanted
    cdef Memory _entries
    cdef Py_ssize_t _size, _stride
    cdef uint8_t _separator
    cdef bint _quotes

    @cython.locals(gil=Gil)
    cdef void _scan(self, Py_ssize_t most) noexcept

    @cython.locals(data=Memory, size=Py_ssize_t, at=Py_ssize_t, entry=Py_ssize_t, cell=uint64_t,
                   slot=Py_ssize_t, flags=Py_ssize_t, start=Py_ssize_t)
    cdef inline bint _scan_record(self) noexcept nogil

    @cython.locals(data=Memory)
    cdef inline bint _is_blank(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil

    cdef inline Py_ssize_t _read(self, Py_ssize_t row, Py_ssize_t part) noexcept nogil

    @cython.locals(row=Py_ssize_t, flags=Py_ssize_t, found=list)
    cpdef list unusual_rows(self, Py_ssize_t width)

    @cython.locals(data=Memory, target=Memory, end_list=Memory, written=Py_ssize_t, cell=Py_ssize_t,
                   gil=Gil, row=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t, at=Py_ssize_t,
                   size=Py_ssize_t)
    cpdef cells(self, Py_ssize_t slot, object ends, object out)

    @cython.locals(data=Memory, target=Memory, end_list=Memory, letters=Memory, column=Py_ssize_t,
                   written=Py_ssize_t, key=Py_ssize_t, start=Py_ssize_t, gil=Gil, row=Py_ssize_t,
                   end=Py_ssize_t, width=Py_ssize_t, is_filled=bint, first=Py_ssize_t,
                   size=Py_ssize_t)
    cpdef Py_ssize_t weave(self, object key_ends, object keys, Py_ssize_t dropped, object out) except -1


@cython.locals(word=uint64_t, hits=uint64_t)
cdef Py_ssize_t _find(Memory data, Py_ssize_t at, Py_ssize_t size, uint8_t byte) noexcept nogil

cdef uint64_t _zero_bytes(uint64_t word) noexcept nogil
