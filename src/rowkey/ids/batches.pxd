cimport cython
from libc.stdint cimport uint64_t

from rowkey.runtime cimport native

@cython.locals(target=native.Memory, row=Py_ssize_t)
cpdef _fill_integers(uint64_t first, Py_ssize_t count, object out)
