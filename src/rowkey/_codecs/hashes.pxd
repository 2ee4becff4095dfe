cimport cython
from libc.stdint cimport uint64_t

from rowkey._runtime cimport native
from rowkey._runtime.native cimport Memory

cdef uint64_t _FNV_OFFSET, _FNV_PRIME, _PRIME1, _PRIME2, _PRIME3, _PRIME4, _PRIME5

@cython.locals(state=uint64_t, at=Py_ssize_t)
cdef uint64_t fnv1a(Memory data, Py_ssize_t start, Py_ssize_t end) noexcept nogil

@cython.locals(state=uint64_t, at=Py_ssize_t, a=uint64_t, b=uint64_t, c=uint64_t, d=uint64_t)
cdef uint64_t xxh64(Memory data, Py_ssize_t start, Py_ssize_t end) noexcept nogil

cdef uint64_t _rotate(uint64_t word, int bits) noexcept nogil
cdef uint64_t _round(uint64_t state, uint64_t word) noexcept nogil
cdef uint64_t _merge(uint64_t state, uint64_t lane) noexcept nogil

cdef uint64_t _SIP1, _SIP2, _SIP3, _SIP4

@cython.locals(k0=uint64_t, k1=uint64_t, a=uint64_t, b=uint64_t, c=uint64_t, d=uint64_t,
               word=uint64_t, at=Py_ssize_t)
cdef uint64_t siphash(Memory key, Memory data, Py_ssize_t size) noexcept nogil

@cython.locals(word=uint64_t, byte=uint64_t, at=Py_ssize_t)
cdef uint64_t _last_word(Memory data, Py_ssize_t start, Py_ssize_t size) noexcept nogil

@cython.locals(_=int)
cdef (uint64_t, uint64_t, uint64_t, uint64_t) _sip_rounds(int count, uint64_t a, uint64_t b, uint64_t c, uint64_t d) noexcept nogil
