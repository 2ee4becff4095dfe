cimport cython
from libc.stdint cimport uint64_t

from rowkey._runtime cimport native

@cython.locals(target=native.Memory, gil=native.Gil, row=Py_ssize_t)
cpdef fill_integers(uint64_t first, uint64_t step, Py_ssize_t count, object out)
