cimport cython
from libc.stdint cimport uint64_t

from rowkey._runtime cimport native
from rowkey._runtime.native cimport Gil, Memory


cdef class TextFormat:
    cdef readonly str name
    cdef readonly Py_ssize_t width, length
    cdef str shape, hint
    cdef tuple tables
    cdef Memory symbols
    cdef Memory values

    cdef void write(self, uint64_t high, uint64_t low, Memory out, Py_ssize_t at) noexcept nogil
    cdef (bint, uint64_t, uint64_t) read(self, Memory text, Py_ssize_t at) noexcept nogil

    @cython.locals(out=Memory)
    cpdef object format(self, object cls, uint64_t high, uint64_t low)

    @cython.locals(valid=bint, high=uint64_t, low=uint64_t)
    cpdef (uint64_t, uint64_t) parse(self, object text, Py_ssize_t start) except *

    cpdef object canonical(self, object cls, object text)

    @cython.locals(source=Memory, target=Memory, before=Memory, after=Memory, gil=Gil,
                   before_size=Py_ssize_t, after_size=Py_ssize_t, row=Py_ssize_t, at=Py_ssize_t,
                   high=uint64_t)
    cpdef write_rows(self, object rows, Py_ssize_t count, object out, bytes prefix, bytes suffix)

    @cython.locals(source=Memory, target=Memory, before=Memory, gil=Gil, before_size=Py_ssize_t,
                   row=Py_ssize_t, at=Py_ssize_t, position=Py_ssize_t, valid=bint, high=uint64_t,
                   low=uint64_t)
    cpdef Py_ssize_t read_rows(self, object text, Py_ssize_t count, object out, bytes prefix) except -1


cdef class Base32(TextFormat):
    @cython.locals(symbols=Memory)
    cdef void write(self, uint64_t high, uint64_t low, Memory out, Py_ssize_t at) noexcept nogil

    @cython.locals(values=Memory, first=uint64_t, second=uint64_t, middle=uint64_t, low=uint64_t,
                   valid=bint, middle_valid=bint)
    cdef (bint, uint64_t, uint64_t) read(self, Memory text, Py_ssize_t at) noexcept nogil


cdef class Checked(TextFormat):
    @cython.locals(symbols=Memory)
    cdef void write(self, uint64_t high, uint64_t low, Memory out, Py_ssize_t at) noexcept nogil

    @cython.locals(first=uint64_t, rest=uint64_t, valid=bint, first_valid=bint)
    cdef (bint, uint64_t, uint64_t) read(self, Memory text, Py_ssize_t at) noexcept nogil


cdef class Hex(TextFormat):
    @cython.locals(symbols=Memory)
    cdef void write(self, uint64_t high, uint64_t low, Memory out, Py_ssize_t at) noexcept nogil

    @cython.locals(values=Memory, a=uint64_t, b=uint64_t, c=uint64_t, d=uint64_t, e=uint64_t,
                   valid=bint, hyphens=bint, valid_a=bint, valid_b=bint, valid_c=bint,
                   valid_d=bint, valid_e=bint)
    cdef (bint, uint64_t, uint64_t) read(self, Memory text, Py_ssize_t at) noexcept nogil


@cython.final
cdef class StoredText:
    cdef TextFormat _format
    cdef object _cls
    cdef bytes _head

    @cython.locals(format=TextFormat, start=Py_ssize_t, size=Py_ssize_t, at=Py_ssize_t,
                   memory=Memory, head=Memory, valid=bint)
    cpdef object to_id(self, object text, object expression=*, object connection=*)


cdef void _write_six(Memory symbols, uint64_t bits, Memory out, Py_ssize_t at) noexcept nogil

@cython.locals(word=uint64_t, seen=uint64_t, digit=uint64_t, position=Py_ssize_t)
cdef (bint, uint64_t) _read_digits(Memory values, Memory text, Py_ssize_t at, int count, int bits) noexcept nogil

@cython.locals(position=int, byte=Py_ssize_t)
cdef void _write_hex(Memory pairs, uint64_t word, Memory out, Py_ssize_t at, int size) noexcept nogil
