from libc.stdint cimport int32_t
from libcpp.algorithm cimport lower_bound

from .csr cimport Csr, get_row_size


cdef int argsort_rows_by_size(Csr matrix, int32_t* sorted_rows, int workers) except -1
cdef Csr sort_rows_by_size(Csr matrix, int32_t* sorted_rows, int workers)


cdef struct SizeLimit:
    const int32_t* indptr
    Py_ssize_t size


cdef inline bint is_below_size_limit(int32_t row, SizeLimit limit) noexcept nogil:
    return get_row_size(limit.indptr, row) < limit.size


cdef inline Py_ssize_t count_smaller_rows(
    const int32_t* indptr, const int32_t* sorted_rows, Py_ssize_t row_count, Py_ssize_t size
) noexcept nogil:
    """Return the number of sorted_rows, which are in ascending order of size, with fewer than `size` entries."""
    return lower_bound(sorted_rows, sorted_rows + row_count, SizeLimit(indptr, size), is_below_size_limit) - sorted_rows
