from rowkey._runtime cimport native

cpdef object integer(object what, object value, object lowest, object highest)
cpdef object uuid_number(object value)
cpdef bytes utf8(object what, object text)
cpdef Py_ssize_t list_length(object value) except -1
cpdef bint is_integer(object value) except -1
