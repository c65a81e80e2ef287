"""Counts the overlaps of two label vectors with many labels."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy
from libcpp.atomic cimport atomic

from ..core.csr cimport Csr, allocate_csr, get_row_size, search_indptr
from ..core.incidence cimport is_label_vector_pair
from ..core.parallel cimport ThreadContext, check_interrupt, get_chunk_start
from ..core.transpose cimport transpose_csr
from ..reducers.base cimport SparseAccumulator
from .inverted_index cimport InvertedIndexCounter, accumulate_postings

cdef enum:
    NODES_PER_BLOCK = 2048
    SAMPLES_PER_ROW = 4
    SAMPLE_RUN_LENGTH = 64  # The sample consists of runs of adjacent nodes, so that it reads few cache lines.

cdef enum:
    COLLECT_MINORITY_PHASE, COUNT_ROWS_PHASE, PHASE_COUNT


cdef struct MajorityCandidate:
    int32_t column
    int32_t vote_count


cdef double estimate_majority_label_cost(IncidenceMatrix rows, IncidenceMatrix columns) except -1:
    if not is_label_vector_pair(rows, columns):
        return INFINITY
    return 2.5 * (rows.membership_count + columns.membership_count) + 30.0 * rows.community_count


@cython.final
cdef class MajorityLabelCounter(InvertedIndexCounter):
    """In similar partitions, most nodes of a row are in one column, which a majority vote on a sample finds.

    Only the other nodes, the minority, are grouped by row. The overlap with the majority column is the remainder.
    """

    cdef MajorityCandidate* majority_candidates  # One per row.
    cdef Csr minority_rows  # One entry per minority node.
    cdef int32_t* minority_columns
    cdef atomic[Py_ssize_t] minority_count
    cdef int workers

    cdef int prepare_buffers(self, int workers) except -1:
        cdef Py_ssize_t node_count = self.rows.node_index_bound, row_count = self.rows.community_count
        self.allocate_scratch(self.columns.community_count)
        self.phase_count, self.task_count, self.workers = PHASE_COUNT, self.get_task_count(node_count), workers
        self.majority_candidates = <MajorityCandidate*>self.allocate_zeros(row_count * sizeof(MajorityCandidate))
        self.minority_rows = allocate_csr(node_count, node_count, row_count)
        self.minority_columns = <int32_t*>self.allocate(node_count * sizeof(int32_t))
        return 0

    cdef int begin_phase(self) except -1 nogil:
        if self.phase == COLLECT_MINORITY_PHASE:
            self.run_majority_vote()
            return 0
        return self.group_minority_by_row()

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        if self.phase == COLLECT_MINORITY_PHASE:
            return self.collect_minority(task_index, context)
        return self.count_rows(task_index, context)

    cdef void run_majority_vote(self) noexcept nogil:
        """Run the Boyer-Moore majority vote for each row on a sample of the nodes."""
        cdef const int32_t* rows = self.rows.inverted_index.indices
        cdef const int32_t* columns = self.columns.inverted_index.indices
        cdef Py_ssize_t node = 0, node_count = self.rows.node_index_bound
        cdef Py_ssize_t sampling_interval = max(node_count // (SAMPLES_PER_ROW * self.rows.community_count + 1), 1)
        cdef Py_ssize_t skipped_node_count = SAMPLE_RUN_LENGTH * (sampling_interval - 1)
        cdef MajorityCandidate* candidate
        while node < node_count:  # Two nested loops take twice as long.
            candidate = self.majority_candidates + rows[node]
            # The update is branch-free because the votes are unpredictable.
            candidate.column += (columns[node] - candidate.column) * (candidate.vote_count == 0)
            candidate.vote_count += 2 * (candidate.column == columns[node]) - 1
            node += 1
            if node % SAMPLE_RUN_LENGTH == 0:
                node += skipped_node_count

    cdef int collect_minority(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef Py_ssize_t begin = get_chunk_start(self.rows.node_index_bound, task_index, self.task_count)
        cdef Py_ssize_t end = get_chunk_start(self.rows.node_index_bound, task_index + 1, self.task_count)
        while begin < end:
            self.collect_minority_block(begin, min(begin + NODES_PER_BLOCK, end))
            check_interrupt(context, NODES_PER_BLOCK)
            begin += NODES_PER_BLOCK
        return 0

    cdef void collect_minority_block(self, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
        cdef const MajorityCandidate* candidates = self.majority_candidates
        cdef const int32_t* rows = self.rows.inverted_index.indices
        cdef const int32_t* columns = self.columns.inverted_index.indices
        cdef int32_t[NODES_PER_BLOCK] row_buffer, column_buffer
        cdef Py_ssize_t node, buffer_length = 0
        cdef int32_t row, column
        for node in range(begin, end):
            row, column = rows[node], columns[node]
            row_buffer[buffer_length], column_buffer[buffer_length] = row, column
            buffer_length += candidates[row].column != column
        cdef Py_ssize_t offset = self.minority_count.fetch_add(buffer_length)
        memcpy(self.minority_rows.indices + offset, row_buffer, buffer_length * sizeof(int32_t))
        memcpy(self.minority_columns + offset, column_buffer, buffer_length * sizeof(int32_t))

    cdef int group_minority_by_row(self) except -1 nogil:
        """Set `row_members` to the columns of the minority nodes of each row."""
        self.minority_rows.row_count = self.minority_rows.nnz = self.minority_count.load()
        self.minority_rows.fill_unit_indptr()
        self.task_count = self.get_uneven_task_count()
        with gil:
            self.row_members = transpose_csr(self.minority_rows, self.workers, self.minority_columns)
        return 0

    cdef Py_ssize_t get_first_row(self, Py_ssize_t task_index) noexcept nogil:
        cdef Py_ssize_t offset = get_chunk_start(self.rows.node_index_bound, task_index, self.task_count)
        return search_indptr(self.rows.indptr, self.rows.community_count, offset)

    cdef int count_row(self, Py_ssize_t row, ThreadContext* context) except -1 nogil:
        cdef SparseAccumulator* accumulator = &self.scratch[context.thread_index].accumulator
        cdef int32_t row_size = get_row_size(self.rows.indptr, row)
        cdef int32_t minority_size = get_row_size(self.row_members.indptr, row)
        cdef int32_t majority_column = self.majority_candidates[row].column
        cdef uint32_t majority_size = row_size - minority_size, min_overlap = self.reducer.get_min_overlap(row_size)
        accumulator.counts[majority_column] = accumulator.count_offset + majority_size
        accumulator.candidate_columns[0] = majority_column
        accumulator.candidate_count = majority_size >= min_overlap
        accumulate_postings(
            accumulator, self.row_members.indices + self.row_members.indptr[row], minority_size, min_overlap
        )
        check_interrupt(context, minority_size + self.reducer.add_row(row, accumulator, context.thread_index))
        accumulator.count_offset += row_size
        return 0
