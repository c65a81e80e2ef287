"""Fills a dense contingency table in one pass over the nodes, for few communities with an inverted index."""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, uint32_t

from ..core.csr cimport Csr, get_row_size
from ..core.incidence cimport is_label_vector, is_label_vector_pair
from ..core.parallel cimport ThreadContext, check_interrupt, get_chunk_start
from ..reducers.base cimport SparseAccumulator
from .base cimport OverlapCounter, is_within_memory_budget, sample_index

cdef enum:
    MIN_PARALLEL_CELL_COUNT = 1 << 16  # One thread reduces a smaller table faster than a second thread starts.

cdef enum:
    FILL_TABLES_PHASE, REDUCE_ROWS_PHASE, PHASE_COUNT


cdef double estimate_dense_table_cost(IncidenceMatrix rows, IncidenceMatrix columns, bint is_forced) except -1:
    cdef double cell_count = <double>rows.community_count * columns.community_count
    if rows.get_cached_inverted_index() is None or columns.get_cached_inverted_index() is None:
        return INFINITY
    if not (is_forced or is_within_memory_budget(cell_count, rows, columns)):
        return INFINITY
    if is_label_vector_pair(rows, columns):
        return 2 * cell_count + 0.3 * (rows.membership_count + columns.membership_count)
    cdef Csr row_index = rows.get_inverted_index(1), column_index = columns.get_inverted_index(1)
    cdef Py_ssize_t k, node, node_count = min(rows.node_index_bound, columns.node_index_bound)
    cdef Py_ssize_t sample_count = 16 + <Py_ssize_t>sqrt(node_count)
    cdef double step_count = 0
    for k in range(sample_count):
        node = sample_index(k, node_count)
        step_count += <double>get_row_size(row_index.indptr, node) * get_row_size(column_index.indptr, node)
    cdef double unsampled_hub_cost = 0.001 * rows.membership_count * columns.community_count
    return 2 * cell_count + 8.0 * node_count + 0.6 * step_count / sample_count * node_count + unsampled_hub_cost


@cython.final
cdef class DenseTableCounter(OverlapCounter):
    cdef uint32_t* tables  # One per thread.
    cdef Py_ssize_t table_stride, node_count
    cdef bint has_label_vectors

    cdef int prepare_buffers(self, int workers) except -1:
        self.phase_count = PHASE_COUNT
        self.node_count = min(self.rows.node_index_bound, self.columns.node_index_bound)
        self.has_label_vectors = is_label_vector(self.rows) and is_label_vector(self.columns)
        self.table_stride = self.rows.community_count * self.columns.community_count + 16
        self.thread_count = min(self.thread_count, 1 + self.rows.membership_count // self.table_stride)
        self.task_count = self.get_task_count(self.node_count)
        self.tables = <uint32_t*>self.allocate_thread_zeros(self.table_stride * sizeof(uint32_t))
        return 0

    cdef int begin_phase(self) except -1 nogil:
        if self.phase == REDUCE_ROWS_PHASE and self.table_stride < MIN_PARALLEL_CELL_COUNT:
            self.task_count = 1
        return 0

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef Py_ssize_t item_count = self.node_count if self.phase == FILL_TABLES_PHASE else self.rows.community_count
        cdef Py_ssize_t begin = get_chunk_start(item_count, task_index, self.task_count)
        cdef Py_ssize_t end = get_chunk_start(item_count, task_index + 1, self.task_count)
        if self.phase == FILL_TABLES_PHASE:
            return self.fill_table(begin, end, context)
        return self.reduce_rows(begin, end, context)

    cdef int fill_table(self, Py_ssize_t begin, Py_ssize_t end, ThreadContext* context) except -1 nogil:
        """Add the nodes in [begin, end) to the table of the thread."""
        cdef const int32_t* rows = self.rows.inverted_index.indices
        cdef const int32_t* columns = self.columns.inverted_index.indices
        cdef uint32_t* table = self.tables + context.thread_index * self.table_stride
        cdef Py_ssize_t node, column_count = self.columns.community_count
        if self.has_label_vectors:
            for node in range(begin, end):
                table[rows[node] * column_count + columns[node]] += 1
            return check_interrupt(context, end - begin)
        cdef const int32_t* row_indptr = self.rows.inverted_index.indptr
        cdef const int32_t* column_indptr = self.columns.inverted_index.indptr
        cdef Py_ssize_t i, j, posting_begin, posting_end
        cdef uint32_t* table_row
        for node in range(begin, end):
            posting_begin, posting_end = column_indptr[node], column_indptr[node + 1]
            for i in range(row_indptr[node], row_indptr[node + 1]):
                table_row = table + rows[i] * column_count
                for j in range(posting_begin, posting_end):
                    table_row[columns[j]] += 1
            check_interrupt(context, 1 + (posting_end - posting_begin) * get_row_size(row_indptr, node))
        return 0

    cdef int reduce_rows(self, Py_ssize_t begin, Py_ssize_t end, ThreadContext* context) except -1 nogil:
        """Sum the rows in [begin, end) over the tables of all threads, and pass them to the reducer."""
        cdef Py_ssize_t row, thread_index, column, column_count = self.columns.community_count
        cdef SparseAccumulator accumulator = SparseAccumulator(NULL, 0, NULL, column_count)
        for row in range(begin, end):
            accumulator.counts = self.tables + row * column_count
            for thread_index in range(1, self.thread_count):
                for column in range(column_count):
                    accumulator.counts[column] += accumulator.counts[thread_index * self.table_stride + column]
            check_interrupt(context, self.reducer.add_row(row, &accumulator, context.thread_index))
        return 0
