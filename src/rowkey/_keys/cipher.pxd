from rowkey._codecs cimport speck
from rowkey._codecs cimport text as formats
from rowkey._ids cimport unified
from rowkey._runtime cimport checks, native

cdef formats.TextFormat _FORMAT
cdef object _LOWEST, _HIGHEST, _UnifiedId


cdef class KeyCipher(native.Ordinary):
    cdef readonly speck.Speck _speck
    cdef bytes _secret
