from libc.stdint cimport int32_t

from ..core.memory cimport Arena


cdef class RaggedArray(Arena):
    cdef readonly Py_ssize_t row_count, size
    cdef readonly object ids
    cdef readonly set types
    cdef int32_t* indptr
    cdef const void* values
    cdef bint is_int64  # The type of values is int64_t if this is true, and int32_t otherwise.
    cdef int factorize_values_inplace(self) except -1
    cdef int set_objects(self, list rows, Py_ssize_t size) except -1
    cdef int set_array(self, array) except -1


cdef inline Py_ssize_t get_dense_id_bound(Py_ssize_t value_count) noexcept nogil:
    """Return the exclusive upper bound for integer IDs that are used directly as array indices.

    Larger IDs are factorized, so that memory use is proportional to value_count.
    """
    return 8 * value_count + 256
