"""Memory allocation for the kernels, and validation of input sizes."""

cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.string cimport memcpy, memset

import numpy as np

cdef extern from *:
    const bint FASTONMI_CHECKED  # True in sanitizer builds, where allocation padding would mask a buffer overflow.

cdef enum:
    HUGE_PAGE_BYTES = 1 << 21


cdef class Arena:
    """An allocator whose memory blocks are freed when it is deallocated."""

    def __cinit__(self):
        self.blocks = []

    cdef void* allocate(self, Py_ssize_t byte_count) except NULL:
        if FASTONMI_CHECKED:
            block = np.empty(byte_count, np.uint8)
            self.blocks.append(block)
            return get_buffer_address(block)
        if byte_count < HUGE_PAGE_BYTES // 2:  # A bytes object has less allocation overhead than a NumPy array.
            block = PyBytes_FromStringAndSize(NULL, max(byte_count, 1))
            self.blocks.append(block)
            return PyBytes_AS_STRING(block)
        # NumPy requests transparent huge pages, which the operating system provides only for aligned, complete pages.
        block = np.empty(round_up_to_multiple(byte_count, HUGE_PAGE_BYTES) + HUGE_PAGE_BYTES, np.uint8)
        self.blocks.append(block)
        return <void*>round_up_to_multiple(<size_t>get_buffer_address(block), HUGE_PAGE_BYTES)

    cdef void* allocate_zeros(self, Py_ssize_t byte_count) except NULL:
        return memset(self.allocate(byte_count), 0, byte_count)


@cython.final
cdef class Buffer:
    """A growable byte buffer. Reallocation invalidates all pointers into data."""

    def __cinit__(self, Py_ssize_t initial_capacity):
        self.reserve_capacity(max(initial_capacity, 1))

    cdef int reserve_capacity(self, Py_ssize_t min_capacity) except -1:
        if min_capacity <= self.capacity:
            return 0
        cdef Py_ssize_t new_capacity = max(min_capacity, 2 * self.capacity)
        block = np.empty(new_capacity, np.uint8)
        if self.capacity:
            memcpy(get_buffer_address(block), self.data, self.capacity)
        self.block, self.data, self.capacity = block, <char*>get_buffer_address(block), new_capacity
        return 0


cdef void* get_buffer_address(array) except NULL:
    """Return the data pointer of a contiguous array. The caller must keep a reference to array."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_SIMPLE)
    cdef void* address = view.buf
    PyBuffer_Release(&view)
    return address


cdef object convert_to_array(const void* data, Py_ssize_t element_count, dtype):
    """Copy element_count elements from data to a new NumPy array."""
    array = np.empty(element_count, dtype)
    if element_count:
        memcpy(get_buffer_address(array), data, array.nbytes)
    return array


cdef object create_limit_error(str item_description, str actual_count):
    return ValueError(
        f"the number of {item_description} must be at most {<Py_ssize_t>MAX_COUNT:,};"
        f" got {actual_count} {item_description}"
    )


cpdef int check_limit(item_count, str item_description) except -1:
    """Raise ValueError if item_count exceeds MAX_COUNT. item_description is a plural noun for the error message."""
    if item_count > MAX_COUNT:
        raise create_limit_error(item_description, f"{item_count:,}")
    return 0


cpdef Py_ssize_t get_checked_length(items, str item_description) except -1:
    """Return len(items), or raise ValueError if it exceeds MAX_COUNT."""
    try:
        item_count = len(items)
    except OverflowError:
        raise create_limit_error(item_description, "more than 10**18") from None
    check_limit(item_count, item_description)
    return item_count
