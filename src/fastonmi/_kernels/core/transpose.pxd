from libc.stdint cimport int32_t

from .csr cimport Csr
from .parallel cimport ThreadContext


cdef Csr transpose_csr(Csr source, int workers, const int32_t* row_map=*)
cdef int transpose_by_counting_sort(
    const int32_t* indptr, const int32_t* indices, Py_ssize_t row_count, Py_ssize_t column_count,
    int32_t* result_indptr, int32_t* result_indices, const int32_t* row_map, ThreadContext* context,
) except -1 nogil
