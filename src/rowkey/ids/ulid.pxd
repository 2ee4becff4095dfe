from rowkey.codecs cimport text as formats
from rowkey.ids cimport version7
from rowkey.runtime cimport checks, native

cdef formats.TextFormat _FORMAT

cdef object _parse(object cls, object text)
