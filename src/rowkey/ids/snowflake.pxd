cimport cython

from rowkey.runtime cimport ticker


@cython.final
cdef class Snowflake:
    cdef readonly object layout, keys, max_drift
    cdef ticker.Ticker ticker
    cdef object __weakref__
