/* The C side of native.py, which says what each primitive is for. */
#ifndef ROWKEY_NATIVE_H
#define ROWKEY_NATIVE_H

#include <Python.h>
#include <stdint.h>
#include <structmember.h>
#include <string.h>
#include <time.h>

#ifdef _WIN32
#include <malloc.h>
#include <windows.h>
#define rk_scratch(size) ((uint8_t *)_alloca(size))
#define rk_swap64 _byteswap_uint64
#define rk_swap32 _byteswap_ulong
#define rk_prefetch(memory, at) PreFetchCacheLine(PF_TEMPORAL_LEVEL_1, (memory) + (at))
#else
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#define rk_scratch(size) ((uint8_t *)__builtin_alloca(size))
#define rk_swap64 __builtin_bswap64
#define rk_swap32 __builtin_bswap32
#define rk_prefetch(memory, at) __builtin_prefetch((memory) + (at))
#endif

#if PY_BIG_ENDIAN
#define rk_little64 rk_swap64
#define rk_little32 rk_swap32
#else
#define rk_little64(word) (word)
#define rk_little32(word) (word)
#endif

/* Object layouts are relied on only in the versions where they were checked. */
#if PY_VERSION_HEX < 0x03100000 && PyLong_SHIFT == 30 && !defined(ROWKEY_PUBLIC_API)
#define RK_KNOWN_LAYOUT 1
#else
#define RK_KNOWN_LAYOUT 0
#endif

static inline int64_t rk_wall_ms(void) {
    struct timespec now;
#ifdef _WIN32
    timespec_get(&now, TIME_UTC);
#else
    clock_gettime(CLOCK_REALTIME, &now);
#endif
    return (int64_t)now.tv_sec * 1000 + (uint32_t)now.tv_nsec / 1000000;
}

static inline int64_t rk_wall_second(void) { return (int64_t)time(NULL); }

static inline int64_t rk_steady_ms(void) {
#ifdef _WIN32
    return (int64_t)GetTickCount64();
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
#endif
}

static inline uint64_t rk_load64(const uint8_t *memory, Py_ssize_t at) {
    uint64_t word;
    memcpy(&word, memory + at, 8);
    return rk_little64(word);
}

static inline uint64_t rk_load32(const uint8_t *memory, Py_ssize_t at) {
    uint32_t word;
    memcpy(&word, memory + at, 4);
    return rk_little32(word);
}

static inline void rk_store64(uint8_t *memory, Py_ssize_t at, uint64_t word) {
    word = rk_little64(word);
    memcpy(memory + at, &word, 8);
}

static inline void rk_store32(uint8_t *memory, Py_ssize_t at, uint32_t word) {
    word = rk_little32(word);
    memcpy(memory + at, &word, 4);
}

#define rk_load64_big(memory, at) rk_swap64(rk_load64(memory, at))
#define rk_store64_big(memory, at, word) rk_store64(memory, at, rk_swap64(word))
#define rk_copy(to, at, source, start, size) memcpy((to) + (at), (source) + (start), size)
#define rk_is_same(one, at, other, start, size) (!memcmp((one) + (at), (other) + (start), size))
#define rk_table_entry(table, index) (((uint8_t **)(table))[index])
#define rk_signed(word) ((int64_t)(word))
#define rk_unsigned(number) ((uint64_t)(number))

static inline uint8_t *rk_memory(PyObject *owner) {
    Py_buffer view;
    uint8_t *start;
    if (PyObject_GetBuffer(owner, &view, PyBUF_SIMPLE) < 0) return NULL;
    start = view.buf ? (uint8_t *)view.buf : (uint8_t *)"";
    PyBuffer_Release(&view);
    return start;
}

static inline PyObject *rk_int128(uint64_t high, uint64_t low) {
#if RK_KNOWN_LAYOUT
    if (high >> 56) { /* All five digits are in use. */
        digit *digits;
#if PY_VERSION_HEX >= 0x030E0000
        PyLongWriter *number = PyLongWriter_Create(0, 5, (void **)&digits);
        if (!number) return NULL;
#else
        PyLongObject *number = _PyLong_New(5);
        if (!number) return NULL;
#if PY_VERSION_HEX >= 0x030C0000
        digits = number->long_value.ob_digit;
#else
        digits = number->ob_digit;
#endif
#endif
        digits[0] = low & PyLong_MASK;
        digits[1] = (low >> 30) & PyLong_MASK;
        digits[2] = (low >> 60 | high << 4) & PyLong_MASK;
        digits[3] = (high >> 26) & PyLong_MASK;
        digits[4] = (digit)(high >> 56);
#if PY_VERSION_HEX >= 0x030E0000
        return PyLongWriter_Finish(number);
#else
        return (PyObject *)number;
#endif
    }
#endif
    uint8_t bytes[16];
    rk_store64_big(bytes, 0, high);
    rk_store64_big(bytes, 8, low);
    return PyObject_CallMethod((PyObject *)&PyLong_Type, "from_bytes", "N",
                               PyBytes_FromStringAndSize((char *)bytes, 16));
}

/* Where instances keep a slot, or 0 if it must be set through the public API. */
static inline Py_ssize_t rk_slot_offset(PyObject *descriptor) {
#if RK_KNOWN_LAYOUT
    if (Py_IS_TYPE(descriptor, &PyMemberDescr_Type))
        return ((PyMemberDescrObject *)descriptor)->d_member->offset;
#endif
    return 0;
}

/* An instance with empty slots. Ids are in no cycle, so the collector need not visit them. */
static inline PyObject *rk_untracked(PyObject *cls) {
    PyTypeObject *type = (PyTypeObject *)cls;
    PyObject *self;
    if (!PyType_IS_GC(type) || type->tp_dictoffset) {
        self = type->tp_alloc(type, 0);
        if (self && PyType_IS_GC(type)) PyObject_GC_UnTrack(self);
        return self;
    }
    self = PyObject_GC_New(PyObject, type);
    if (self) memset(self + 1, 0, type->tp_basicsize - sizeof(PyObject));
    return self;
}

#define rk_fill_slot(self, offset, value) \
    (*(PyObject **)((char *)(self) + (offset)) = Py_NewRef(value))

/* Even an untracked instance of a collected class counts towards the next collection. */
static inline void rk_never_collect(PyObject *cls) {
#if RK_KNOWN_LAYOUT
    PyTypeObject *type = (PyTypeObject *)cls;
    if (!PyType_Check(cls) || !PyType_FastSubclass(type, Py_TPFLAGS_UNICODE_SUBCLASS)) return;
    if (type->tp_basicsize != PyUnicode_Type.tp_basicsize) return;
    if (type->tp_dictoffset || type->tp_weaklistoffset || type->tp_finalize) return;
    type->tp_flags &= ~Py_TPFLAGS_HAVE_GC;
    type->tp_free = PyObject_Free;
#endif
}

static inline PyObject *rk_new_text(PyObject *cls, const uint8_t *ascii, Py_ssize_t size) {
#if RK_KNOWN_LAYOUT
    /* What str.__new__ does for a subclass, less the temporary string. */
    PyUnicodeObject *self;
    char *data;
    if (cls == (PyObject *)&PyUnicode_Type)
        return PyUnicode_DecodeASCII((const char *)ascii, size, NULL);
    if (!PyType_Check(cls) || !PyType_FastSubclass((PyTypeObject *)cls, Py_TPFLAGS_UNICODE_SUBCLASS))
        return PyErr_Format(PyExc_TypeError, "%R is not a subclass of str", cls);
    self = (PyUnicodeObject *)rk_untracked(cls);
    if (!self) return NULL;
#if PY_VERSION_HEX >= 0x030D0000
    data = (char *)PyMem_Malloc(size + 1);
#else
    data = (char *)PyObject_Malloc(size + 1);
#endif
    if (!data) {
        Py_DECREF(self);
        return PyErr_NoMemory();
    }
    memcpy(data, ascii, size);
    data[size] = 0;
    self->data.any = self->_base.utf8 = data;
    self->_base._base.length = self->_base.utf8_length = size;
    self->_base._base.hash = -1;
    self->_base._base.state.kind = PyUnicode_1BYTE_KIND;
    self->_base._base.state.ascii = 1;
#if PY_VERSION_HEX < 0x030C0000
    self->_base._base.state.ready = 1;
#endif
    return (PyObject *)self;
#else
    return PyObject_CallMethod((PyObject *)&PyUnicode_Type, "__new__", "ON", cls,
                               PyUnicode_DecodeASCII((const char *)ascii, size, NULL));
#endif
}

/* A word that the kernel zeroes in a child, even after a raw clone, where it can. */
static inline uint64_t *rk_wiped_word(uint64_t *otherwise) {
#ifdef MADV_WIPEONFORK
    void *page = mmap(NULL, 8, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED) {
        madvise(page, 8, MADV_WIPEONFORK);
        return (uint64_t *)page;
    }
#endif
    return otherwise;
}

/* A function of a library that is already loaded, or of one that it links to. */
static inline void *rk_symbol(const char *library, const char *name) {
#ifdef _WIN32
    return NULL;
#else
    void *handle = dlopen(*library ? library : NULL, RTLD_LAZY | RTLD_NOLOAD);
    return handle ? dlsym(handle, name) : NULL;
#endif
}

static inline int rk_at_fork(void (*before)(void), void (*in_child)(void)) {
#ifdef _WIN32
    return 0;
#else
    return pthread_atfork(before, NULL, in_child);
#endif
}

#endif
