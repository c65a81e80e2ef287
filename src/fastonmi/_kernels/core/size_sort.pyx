"""Sorts the rows of a CSR matrix by size, with a stable parallel counting sort."""

cimport cython
from libc.string cimport memcpy

from .csr cimport allocate_csr
from .parallel cimport Job, ThreadContext, check_interrupt, get_chunk_start, get_thread_count

cdef enum:
    MAX_SIZE_PHASE, HISTOGRAM_PHASE, SCATTER_PHASE, PHASE_COUNT


cdef int argsort_rows_by_size(Csr matrix, int32_t* sorted_rows, int workers) except -1:
    """Write the row indices to sorted_rows in ascending order of row size."""
    return SizeSortJob().sort_rows(matrix, None, sorted_rows, get_thread_count(2.0 * matrix.row_count, workers))


cdef Csr sort_rows_by_size(Csr matrix, int32_t* sorted_rows, int workers):
    """Fill sorted_rows as argsort_rows_by_size does, and return a copy of the rows in that order."""
    cdef Csr result = allocate_csr(matrix.row_count, matrix.nnz, matrix.column_count)
    cdef int thread_count = get_thread_count(6.0 * matrix.row_count + 0.5 * matrix.nnz, workers)
    SizeSortJob().sort_rows(matrix, result, sorted_rows, thread_count)
    return result


@cython.final
cdef class SizeSortJob(Job):
    cdef Csr source, result
    cdef int32_t* sorted_rows
    cdef int32_t* max_sizes  # One per task.
    cdef int32_t* next_ranks  # Indexed by task_index * size_stride + size.
    cdef Py_ssize_t* offset_shifts  # A row of this size starts at rank * size + offset_shifts[size] in the result.
    cdef Py_ssize_t size_stride

    cdef int sort_rows(self, Csr source, Csr result, int32_t* sorted_rows, int thread_count) except -1:
        self.source, self.result, self.sorted_rows = source, result, sorted_rows
        self.thread_count, self.task_count, self.phase_count = thread_count, thread_count, PHASE_COUNT
        self.max_sizes = <int32_t*>self.allocate(thread_count * sizeof(int32_t))
        return self.run_phases()

    cdef int begin_phase(self) except -1 nogil:
        if self.phase == HISTOGRAM_PHASE:
            with gil:
                self.allocate_histograms()
        elif self.phase == SCATTER_PHASE:
            self.compute_first_ranks()
        return 0

    cdef int allocate_histograms(self) except -1:
        cdef Py_ssize_t task_index
        for task_index in range(self.task_count):
            self.size_stride = max(self.size_stride, self.max_sizes[task_index] + 16)  # Padding against false sharing.
        # The histograms must not be larger than the matrix.
        self.task_count = min(self.task_count, 1 + (self.source.row_count + self.source.nnz // 8) // self.size_stride)
        self.next_ranks = <int32_t*>self.allocate_zeros(self.task_count * self.size_stride * sizeof(int32_t))
        self.offset_shifts = <Py_ssize_t*>self.allocate(self.size_stride * sizeof(Py_ssize_t))
        return 0

    cdef void compute_first_ranks(self) noexcept nogil:
        """Replace the histograms in next_ranks with their prefix sums."""
        cdef Py_ssize_t size, task_index, row_count, rank = 0, offset = 0
        for size in range(self.size_stride):
            self.offset_shifts[size] = offset - rank * size
            for task_index in range(self.task_count):
                row_count = self.next_ranks[task_index * self.size_stride + size]
                self.next_ranks[task_index * self.size_stride + size] = rank
                rank += row_count
                offset += row_count * size

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef const int32_t* indptr = self.source.indptr
        cdef Py_ssize_t row_index, begin = get_chunk_start(self.source.row_count, task_index, self.task_count)
        cdef Py_ssize_t end = get_chunk_start(self.source.row_count, task_index + 1, self.task_count)
        cdef int32_t max_size = 0
        if self.phase == MAX_SIZE_PHASE:
            for row_index in range(begin, end):
                max_size = max(max_size, get_row_size(indptr, row_index))
            self.max_sizes[task_index] = max_size
            return 0
        cdef int32_t* next_ranks = self.next_ranks + task_index * self.size_stride
        if self.phase == SCATTER_PHASE:
            return self.scatter_rows(begin, end, next_ranks, context)
        for row_index in range(begin, end):
            next_ranks[get_row_size(indptr, row_index)] += 1
        return 0

    cdef int scatter_rows(
        self, Py_ssize_t begin, Py_ssize_t end, int32_t* next_ranks, ThreadContext* context
    ) except -1 nogil:
        cdef const int32_t* indptr = self.source.indptr
        cdef Py_ssize_t row_index, rank, size, offset
        cdef bint should_copy_rows = self.result is not None
        for row_index in range(begin, end):
            size = get_row_size(indptr, row_index)
            rank = next_ranks[size]
            next_ranks[size] = rank + 1
            self.sorted_rows[rank] = row_index
            if should_copy_rows:
                self.result.indptr[rank] = offset = rank * size + self.offset_shifts[size]
                memcpy(self.result.indices + offset, self.source.indices + indptr[row_index], size * sizeof(int32_t))
                check_interrupt(context, size)
        return 0
