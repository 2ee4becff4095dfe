cimport cython
from libc.stdint cimport int64_t, uint64_t

from rowkey._runtime cimport block, native


@cython.final
cdef class _Pool(block.Block):
    cdef bytes owner
    cdef native.Memory memory


cdef _Pool _pool
cdef object _substitute

cpdef bytes fresh(Py_ssize_t size)

@cython.locals(pool=_Pool, position=int64_t)
cpdef uint64_t word() except? 0

@cython.locals(pool=_Pool, position=int64_t)
cdef uint64_t _word_from_new_pool() except? 0
