from rowkey._codecs cimport text as formats
from rowkey._ids cimport dated, version7
from rowkey._runtime cimport checks, native

cdef formats.TextFormat _FORMAT

cdef object _parse(object cls, object text)
