from rowkey.codecs cimport speck
from rowkey.codecs cimport text as formats
from rowkey.ids cimport unified
from rowkey.runtime cimport checks, native

cdef formats.TextFormat _FORMAT
cdef object _LOWEST, _HIGHEST, _UnifiedId


cdef class KeyCipher(native.Ordinary):
    cdef readonly speck.Speck speck
    cdef bytes _secret
