cimport cython
from libc.stdint cimport uint64_t

from rowkey._codecs cimport hashes, speck
from rowkey._codecs cimport text as formats
from rowkey._runtime cimport checks, native
from rowkey._runtime.native cimport Gil, Memory

cdef formats.TextFormat _FORMAT
cdef object _LOWEST, _HIGHEST
cdef Py_ssize_t _LONGEST_MESSAGE


@cython.final
cdef class _Keys:
    cdef speck.Speck cipher
    cdef _Keys older
    cdef tuple owners
    cdef Memory check_key
    cdef Memory prefix
    cdef Py_ssize_t prefix_size

    @cython.locals(message=Memory)
    cdef uint64_t check(self, uint64_t ciphertext) noexcept nogil

    cdef (bint, uint64_t) open(self, uint64_t ciphertext, uint64_t check) noexcept nogil


cdef class PublicIds(native.Ordinary):
    cdef _Keys _keys
    cdef list _secrets
    cdef str _head

    @cython.locals(keys=_Keys, ciphertext=uint64_t, start=Py_ssize_t, out=Memory)
    cpdef object encrypt(self, object key)

    @cython.locals(keys=_Keys, start=Py_ssize_t, valid=bint, ciphertext=uint64_t, check=uint64_t,
                   word=uint64_t)
    cpdef object try_decrypt(self, object text)

    @cython.locals(keys=_Keys, cipher=speck.Speck, source=Memory, target=Memory, gil=Gil,
                   row=Py_ssize_t, ciphertext=uint64_t)
    cpdef _seal_rows(self, object rows, Py_ssize_t count, object out)

    @cython.locals(keys=_Keys, source=Memory, target=Memory, gil=Gil, row=Py_ssize_t,
                   ciphertext=uint64_t, valid=bint, word=uint64_t)
    cpdef Py_ssize_t _open_rows(self, object rows, Py_ssize_t count, object out) except -1
