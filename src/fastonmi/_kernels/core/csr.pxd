from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport lower_bound

from .memory cimport Arena


cdef enum:
    CSR_PADDING = 192  # This many zeros follow indices[nnz - 1], so that loops can read ahead without a bounds check.


cdef class Csr(Arena):
    cdef int32_t* indptr
    cdef int32_t* indices
    cdef Py_ssize_t row_count, nnz, column_count
    cdef Csr select_rows(self, const int32_t* row_indices, Py_ssize_t row_count)
    cdef Csr map_indices(self, const int32_t* index_map, Py_ssize_t column_count)
    cdef int drop_negative_indices(self) except -1 nogil
    cdef void fill_unit_indptr(self) noexcept nogil
    cdef void write_padding(self) noexcept nogil


cdef Csr allocate_csr(Py_ssize_t row_count, Py_ssize_t nnz, Py_ssize_t column_count)
cdef Csr stack_rows(Csr top_matrix, Csr bottom_matrix)


cdef inline int32_t get_row_size(const int32_t* indptr, Py_ssize_t row) noexcept nogil:
    return indptr[row + 1] - indptr[row]


cdef inline Py_ssize_t search_indptr(const int32_t* indptr, Py_ssize_t row_count, int64_t offset) noexcept nogil:
    """Return the first row with indptr[row] >= offset, or row_count if there is none."""
    return lower_bound(indptr, indptr + row_count, offset) - indptr


cdef inline Py_ssize_t get_task_start_row(Csr matrix, Py_ssize_t task_index, Py_ssize_t task_count) noexcept nogil:
    """Return the first row of a task, when the rows are split into task_count ranges of approximately equal nnz."""
    return search_indptr(matrix.indptr, matrix.row_count, <int64_t>matrix.nnz * task_index // task_count)
