cimport cython
from libc.stdint cimport uint64_t

from rowkey._codecs cimport hashes
from rowkey._ids cimport derived, unified
from rowkey._runtime cimport native
from rowkey._runtime.native cimport Gil, Memory
from rowkey.columns cimport _rows
from rowkey.columns._rows cimport Field, Rows

cdef uint64_t _48_BITS

@cython.locals(rows=Rows, target=Memory, row=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t)
cpdef derive_rows(list fields, object out)

@cython.locals(rows=Rows, target=Memory, needs_gil=bint, row=Py_ssize_t, start=Py_ssize_t,
               end=Py_ssize_t)
cpdef derive_uuid_rows(list fields, object out)

@cython.locals(target=Memory, source=Memory, doubtful=bint, gil=Gil, row=Py_ssize_t,
               start=Py_ssize_t, size=Py_ssize_t, word=uint64_t)
cpdef bint fnv1a_rows(Field field, Py_ssize_t count, object out) except -1

@cython.locals(source=Memory, target=Memory, gil=Gil, row=Py_ssize_t, number=uint64_t)
cpdef partition_rows(object rows, Py_ssize_t count, object out, uint64_t partitions)

@cython.locals(source=Memory, target=Memory, gil=Gil, row=Py_ssize_t, at=Py_ssize_t, word=uint64_t,
               versions=int)
cpdef bint time_rows(object rows, Py_ssize_t count, object out, int shift) except -1

@cython.locals(source=Memory, target=Memory, gil=Gil, row=Py_ssize_t, at=Py_ssize_t)
cpdef start_rows(object rows, Py_ssize_t count, object out, Py_ssize_t size, Py_ssize_t kept)
