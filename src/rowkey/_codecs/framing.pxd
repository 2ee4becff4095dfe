cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from rowkey._codecs cimport hashes
from rowkey._runtime cimport checks, native
from rowkey._runtime.native cimport Memory

cdef Py_ssize_t _SHORT, _LONGEST_FIXED, _LONGEST_PART
cdef object _LOWEST, _HIGHEST
cdef uint64_t _SIGN_BIT, _INFINITY
cdef Memory _PAIRS

cdef Py_ssize_t put_null(Memory out, Py_ssize_t at) noexcept nogil
cdef Py_ssize_t put_bool(Memory out, Py_ssize_t at, bint value) noexcept nogil
cdef Py_ssize_t put_word(Memory out, Py_ssize_t at, uint8_t tag, uint64_t word) noexcept nogil
cdef Py_ssize_t put_float(Memory out, Py_ssize_t at, uint64_t bits) noexcept nogil
cdef Py_ssize_t put_sized(Memory out, Py_ssize_t at, uint8_t tag, Memory source, Py_ssize_t start, Py_ssize_t size) noexcept nogil
cdef Py_ssize_t put_uuid(Memory out, Py_ssize_t at, Memory source, Py_ssize_t start) noexcept nogil
cdef Py_ssize_t put_time(Memory out, Py_ssize_t at, int64_t seconds, uint32_t nanoseconds) noexcept nogil

@cython.locals(end=Py_ssize_t, to=Py_ssize_t, first_digit=Py_ssize_t, position=Py_ssize_t,
               exponent=int64_t, written=int64_t, in_fraction=bint)
cdef Py_ssize_t put_decimal(Memory out, Py_ssize_t at, Memory text, Py_ssize_t start, Py_ssize_t size) noexcept nogil

@cython.locals(to=Py_ssize_t)
cdef Py_ssize_t put_scaled(Memory out, Py_ssize_t at, int64_t units, int64_t scale) noexcept nogil

cdef Py_ssize_t _end_decimal(Memory out, Py_ssize_t at, Py_ssize_t first_digit, Py_ssize_t to, int64_t exponent) noexcept nogil

@cython.locals(rest=uint64_t, bound=uint64_t, end=Py_ssize_t, position=Py_ssize_t)
cdef Py_ssize_t _put_integer_text(Memory out, Py_ssize_t at, int64_t number) noexcept nogil

@cython.locals(out=Memory, size=Py_ssize_t)
cdef uint64_t hash64(tuple parts) except? 0

@cython.locals(room=Py_ssize_t, size=Py_ssize_t, framed=bytearray)
cpdef bytearray frame(tuple parts)

@cython.locals(at=Py_ssize_t, start=Py_ssize_t)
cdef Py_ssize_t _put_all(tuple parts, Memory out, Py_ssize_t room) except -1

cdef Py_ssize_t _put(object part, Memory out, Py_ssize_t at, Py_ssize_t room) except -1

@cython.locals(size=Py_ssize_t)
cdef Py_ssize_t _put_bytes(uint8_t tag, bytes payload, Memory out, Py_ssize_t at, Py_ssize_t room) except -1
