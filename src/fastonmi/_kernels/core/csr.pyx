"""Compressed sparse row (CSR) storage with 32-bit indices."""

from libc.string cimport memcpy, memset

from .memory cimport check_limit
from .parallel cimport ThreadContext, check_interrupt, create_serial_context


cdef class Csr(Arena):
    """A binary matrix whose row i has the column indices indices[indptr[i]:indptr[i + 1]], all below column_count.

    An empty sentinel row follows the last row, so that a caller can clamp an out-of-range row index without a branch.
    """

    cdef void write_padding(self) noexcept nogil:
        """Write the sentinel row to indptr, and CSR_PADDING zeros to the end of indices."""
        self.indptr[self.row_count] = self.indptr[self.row_count + 1] = self.nnz
        memset(self.indices + self.nnz, 0, CSR_PADDING * sizeof(int32_t))

    cdef void fill_unit_indptr(self) noexcept nogil:
        """Fill indptr for a matrix that has exactly one entry per row."""
        cdef int32_t* indptr = self.indptr
        cdef Py_ssize_t row_index
        for row_index in range(self.row_count + 1):
            indptr[row_index] = row_index

    cdef Csr select_rows(self, const int32_t* row_indices, Py_ssize_t row_count):
        """Return a matrix whose row i is a copy of row row_indices[i]."""
        cdef Py_ssize_t row_index, row_size, nnz = 0, write_offset = 0
        cdef const int32_t* source_indices
        for row_index in range(row_count):
            nnz += get_row_size(self.indptr, row_indices[row_index])
        cdef Csr result = allocate_csr(row_count, nnz, self.column_count)
        cdef ThreadContext context = create_serial_context()
        with nogil:
            for row_index in range(row_count):
                row_size = get_row_size(self.indptr, row_indices[row_index])
                source_indices = self.indices + self.indptr[row_indices[row_index]]
                memcpy(result.indices + write_offset, source_indices, row_size * sizeof(int32_t))
                result.indptr[row_index] = write_offset
                write_offset += row_size
                check_interrupt(&context, row_size)
        return result

    cdef Csr map_indices(self, const int32_t* index_map, Py_ssize_t column_count):
        """Return a copy in which column index j becomes index_map[j], or is dropped if index_map[j] is negative."""
        cdef Csr result = allocate_csr(self.row_count, self.nnz, column_count)
        cdef Py_ssize_t k, chunk_start
        cdef int32_t sign_accumulator = 0
        cdef ThreadContext context = create_serial_context()
        with nogil:
            memcpy(result.indptr, self.indptr, self.row_count * sizeof(int32_t))
            for chunk_start in range(0, self.nnz, 1 << 16):
                for k in range(chunk_start, min(chunk_start + (1 << 16), self.nnz)):
                    result.indices[k] = index_map[self.indices[k]]
                    sign_accumulator |= result.indices[k]
                check_interrupt(&context, 1 << 16)
            if sign_accumulator < 0:
                result.drop_negative_indices()
        return result

    cdef int drop_negative_indices(self) except -1 nogil:
        cdef Py_ssize_t row_index, k, row_start, write_offset = 0
        cdef ThreadContext context = create_serial_context()
        for row_index in range(self.row_count):
            row_start = self.indptr[row_index]
            self.indptr[row_index] = write_offset
            for k in range(row_start, self.indptr[row_index + 1]):
                self.indices[write_offset] = self.indices[k]
                write_offset += self.indices[k] >= 0
            check_interrupt(&context, self.indptr[row_index + 1] - row_start)
        self.nnz = write_offset
        self.write_padding()
        return 0


cdef Csr allocate_csr(Py_ssize_t row_count, Py_ssize_t nnz, Py_ssize_t column_count):
    """Return a matrix with initialized padding. The caller fills indptr[:row_count] and indices[:nnz]."""
    cdef Csr matrix = Csr.__new__(Csr)
    matrix.row_count, matrix.nnz, matrix.column_count = row_count, nnz, column_count
    matrix.indptr = <int32_t*>matrix.allocate((row_count + 2) * sizeof(int32_t))
    matrix.indices = <int32_t*>matrix.allocate((nnz + CSR_PADDING) * sizeof(int32_t))
    matrix.write_padding()
    return matrix


cdef Csr stack_rows(Csr top_matrix, Csr bottom_matrix):
    """Return the vertical concatenation of top_matrix and bottom_matrix."""
    cdef Py_ssize_t row_index, nnz = top_matrix.nnz + bottom_matrix.nnz
    check_limit(nnz, "memberships in both covers")
    cdef Py_ssize_t column_count = max(top_matrix.column_count, bottom_matrix.column_count)
    cdef Csr result = allocate_csr(top_matrix.row_count + bottom_matrix.row_count, nnz, column_count)
    memcpy(result.indptr, top_matrix.indptr, top_matrix.row_count * sizeof(int32_t))
    for row_index in range(bottom_matrix.row_count):
        result.indptr[top_matrix.row_count + row_index] = top_matrix.nnz + bottom_matrix.indptr[row_index]
    with nogil:
        memcpy(result.indices, top_matrix.indices, top_matrix.nnz * sizeof(int32_t))
        memcpy(result.indices + top_matrix.nnz, bottom_matrix.indices, bottom_matrix.nnz * sizeof(int32_t))
    return result
