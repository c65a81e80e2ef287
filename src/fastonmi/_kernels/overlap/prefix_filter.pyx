"""Extracts the prefix of each community for prefix filtering: its members with the lowest ranks."""

cimport cython
from libc.stdint cimport INT32_MAX, INT32_MIN, int64_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from ..core.csr cimport allocate_csr, get_row_size, get_task_start_row
from ..core.parallel cimport Job, ThreadContext, check_interrupt
from ..core.size_sort cimport count_smaller_rows

cdef enum:
    MAX_SORTED_SIZE = 32  # The prefix of a community up to this size is sorted.
    LANE_COUNT = 8
    PREFETCH_DISTANCE = 8  # Rows.


cdef Csr extract_prefixes(
    Csr members,
    const int32_t* rows,
    Py_ssize_t row_count,
    const int32_t* prefix_length_by_size,
    const int32_t* node_ranks,
    Py_ssize_t node_count,
    int thread_count,
):
    """Return the node ranks in the prefix of each of `rows`, which are sorted by size."""
    cdef PrefixExtractionJob job = PrefixExtractionJob.__new__(PrefixExtractionJob)
    cdef Py_ssize_t nnz = compute_prefix_offsets(members, rows, row_count, prefix_length_by_size, NULL)
    job.prefixes = allocate_csr(row_count, nnz, node_count)
    compute_prefix_offsets(members, rows, row_count, prefix_length_by_size, job.prefixes.indptr)
    job.members, job.rows, job.node_ranks, job.thread_count = members, rows, node_ranks, thread_count
    job.task_count = job.get_uneven_task_count()
    job.run_phases()
    return job.prefixes


cdef Py_ssize_t compute_prefix_offsets(
    Csr members, const int32_t* rows, Py_ssize_t row_count, const int32_t* prefix_length_by_size, int32_t* indptr
) noexcept:
    """Return the total length of the prefixes, and write their offsets to `indptr` unless it is NULL."""
    cdef Py_ssize_t k, size, run_end, run_start = 0
    cdef int32_t length, nnz = 0
    while run_start < row_count:
        size = get_row_size(members.indptr, rows[run_start])
        run_end, length = count_smaller_rows(members.indptr, rows, row_count, size + 1), prefix_length_by_size[size]
        if indptr != NULL:
            for k in range(run_end - run_start):
                indptr[run_start + k] = nnz + <int32_t>k * length
        nnz += (run_end - run_start) * length
        run_start = run_end
    return nnz


@cython.final
cdef class PrefixExtractionJob(Job):
    cdef Csr members, prefixes
    cdef const int32_t* rows
    cdef const int32_t* node_ranks

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef vector[int32_t] rank_buffer
        cdef const int32_t* indptr = self.members.indptr
        cdef const int32_t* node_ranks = self.node_ranks
        cdef const int32_t* members
        cdef int32_t* member_ranks
        cdef Py_ssize_t index, row, k, size, prefix_length
        cdef Py_ssize_t end = get_task_start_row(self.prefixes, task_index + 1, self.task_count)
        for index in range(get_task_start_row(self.prefixes, task_index, self.task_count), end):
            row = get_row_with_prefetch(self.members, self.rows, index, end)
            members, size = self.members.indices + indptr[row], get_row_size(indptr, row)
            prefix_length = get_row_size(self.prefixes.indptr, index)
            if <Py_ssize_t>rank_buffer.size() < size + 2 * MAX_SORTED_SIZE:
                rank_buffer.resize(size + 2 * MAX_SORTED_SIZE)
            member_ranks = rank_buffer.data()
            for k in range(size):
                member_ranks[k] = node_ranks[members[k]]
            members = self.members.indices + indptr[self.rows[min(index + PREFETCH_DISTANCE, end - 1)]]
            for k in range(min(size, MAX_SORTED_SIZE)):
                prefetch(node_ranks + members[k])
            if size <= MAX_SORTED_SIZE:
                member_ranks = sort_by_rank(member_ranks, size)
            else:
                select_smallest_values(member_ranks, size, prefix_length)
            memcpy(self.prefixes.indices + self.prefixes.indptr[index], member_ranks, prefix_length * sizeof(int32_t))
            check_interrupt(context, size)
        return 0


# The next two functions do not branch on the values, so they are several times faster than the standard library.

cdef inline int32_t* sort_by_rank(int32_t* values, Py_ssize_t size) noexcept nogil:
    """Sort distinct values by counting the smaller ones. Return the result, which follows `values` in its buffer."""
    cdef int32_t* result = values + size + LANE_COUNT
    cdef int32_t[LANE_COUNT] lane_values, lane_ranks
    cdef Py_ssize_t block, k, lane
    for lane in range(LANE_COUNT):
        values[size + lane] = INT32_MAX
    for block in range((size + LANE_COUNT - 1) // LANE_COUNT):
        for lane in range(LANE_COUNT):
            lane_values[lane], lane_ranks[lane] = values[block * LANE_COUNT + lane], 0
        for k in range(size):
            for lane in range(LANE_COUNT):
                lane_ranks[lane] += values[k] < lane_values[lane]
        for lane in range(LANE_COUNT):
            result[lane_ranks[lane]] = lane_values[lane]
    return result


cdef inline void select_smallest_values(int32_t* values, Py_ssize_t size, Py_ssize_t selection_size) noexcept nogil:
    """Move the `selection_size` smallest of distinct values to the front. Bisection finds a value that splits them."""
    cdef int32_t value, lower_count = 0, pivot = INT32_MIN, low = INT32_MAX, high = INT32_MIN
    cdef Py_ssize_t k, output_count = 0
    for k in range(size):
        low, high = min(low, values[k]), max(high, values[k])
    while lower_count != selection_size:
        pivot, lower_count = low + (<int64_t>high - low) // 2, 0
        for k in range(size):
            lower_count += values[k] <= pivot
        if lower_count < selection_size:
            low = pivot + 1
        else:
            high = pivot
    for k in range(size):
        values[output_count] = value = values[k]
        output_count += value <= pivot
