from rowkey._runtime cimport native, ticker


cdef class Snowflake(native.Ordinary):
    cdef ticker.Ticker _ticker
