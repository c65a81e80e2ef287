cdef enum:
    MAX_COUNT = 2_000_000_000  # The limit on nodes, communities and memberships, all of which have 32-bit indices.


cdef class Arena:
    cdef list blocks
    cdef void* allocate(self, Py_ssize_t byte_count) except NULL
    cdef void* allocate_zeros(self, Py_ssize_t byte_count) except NULL


cdef class Buffer:
    cdef char* data
    cdef Py_ssize_t capacity
    cdef object block
    cdef int reserve_capacity(self, Py_ssize_t min_capacity) except -1


cdef void* get_buffer_address(array) except NULL
cdef object convert_to_array(const void* data, Py_ssize_t element_count, dtype)
cpdef int check_limit(item_count, str item_description) except -1
cpdef Py_ssize_t get_checked_length(items, str item_description) except -1


cdef inline size_t round_up_to_multiple(size_t value, size_t alignment) noexcept nogil:
    return (value + alignment - 1) // alignment * alignment
