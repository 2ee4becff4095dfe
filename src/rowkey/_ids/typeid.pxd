cimport cython
from libc.stdint cimport uint64_t

from rowkey._codecs cimport text as formats
from rowkey._ids cimport dated, version7
from rowkey._runtime cimport checks, native

cdef formats.TextFormat _FORMAT
cdef Py_ssize_t _LONGEST_PREFIX

@cython.locals(at=Py_ssize_t)
cdef bint _is_prefix(native.Memory text, Py_ssize_t size) noexcept

@cython.locals(size=Py_ssize_t)
cpdef object checked_prefix(object prefix)

cdef object _prefix_for(object cls, object prefix)

@cython.locals(size=Py_ssize_t, start=Py_ssize_t, out=native.Memory)
cdef object _build(object cls, object prefix, uint64_t high, uint64_t low)

@cython.locals(size=Py_ssize_t, start=Py_ssize_t, memory=native.Memory)
cdef object _parse(object cls, object text)
