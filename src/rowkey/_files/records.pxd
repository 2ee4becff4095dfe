cimport cython
from libc.stdint cimport uint8_t

from rowkey._runtime cimport native
from rowkey._runtime.native cimport Gil, Memory

cdef uint8_t _QUOTE, _CR, _LF

@cython.locals(source=Memory, target=Memory, end_list=Memory, width_list=Memory, gil=Gil,
               records=Py_ssize_t, used=Py_ssize_t, written=Py_ssize_t, at=Py_ssize_t,
               cell=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t, filled=int,
               is_last=bint)
cpdef tuple scan(object data, Py_ssize_t size, uint8_t separator, Py_ssize_t dropped, object out,
                 object ends, object widths)

cdef Py_ssize_t _cell_end(Memory source, Py_ssize_t at, Py_ssize_t size, uint8_t separator) noexcept nogil
cdef bint _is_blank(Memory source, Py_ssize_t start, Py_ssize_t end) noexcept nogil
