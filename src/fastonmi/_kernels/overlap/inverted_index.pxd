from libc.stdint cimport int32_t, uint32_t

from ..core.csr cimport Csr
from ..core.incidence cimport IncidenceMatrix, has_overlap
from ..core.parallel cimport ThreadContext
from ..reducers.base cimport Reducer, SparseAccumulator
from .base cimport OverlapCounter


cdef struct CounterScratch:
    SparseAccumulator accumulator
    int32_t* posting_buffer
    char[88] cache_line_padding


cdef class InvertedIndexCounter(OverlapCounter):
    cdef Csr row_members
    cdef Csr inverted_index  # The posting list of each node: the columns that contain it.
    cdef int32_t* column_labels  # Replaces inverted_index if the columns are disjoint: each node's column, or -1.
    cdef CounterScratch* scratch  # One per thread.
    cdef int fill_column_labels(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil
    cdef int allocate_scratch(self, Py_ssize_t column_count) except -1
    cdef Py_ssize_t get_first_row(self, Py_ssize_t task_index) noexcept nogil
    cdef int count_rows(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil
    cdef int count_row(self, Py_ssize_t row, ThreadContext* context) except -1 nogil


cdef double estimate_inverted_index_cost(
    Reducer reducer, IncidenceMatrix rows, IncidenceMatrix columns, double cost_cutoff, int workers
) except -1


cdef inline bint should_use_column_labels(IncidenceMatrix columns) noexcept:
    """Return whether a label vector can replace an inverted index that is not built yet."""
    return not has_overlap(columns) and columns.get_cached_inverted_index() is None


cdef inline void accumulate_postings(
    SparseAccumulator* accumulator, const int32_t* postings, Py_ssize_t posting_count, uint32_t min_overlap
) noexcept nogil:
    """Increment the count of each column in `postings`, and append it to the candidates at `min_overlap`.

    A `min_overlap` of 0 appends no candidates, and requires every count to be at least count_offset.
    """
    cdef uint32_t* counts = accumulator.counts
    cdef int32_t* next_candidate = accumulator.candidate_columns + accumulator.candidate_count
    cdef uint32_t new_count, offset = accumulator.count_offset, candidate_threshold = offset + min_overlap
    cdef Py_ssize_t k
    cdef int32_t column
    if min_overlap == 0:
        for k in range(posting_count):
            counts[postings[k]] += 1
    elif min_overlap == 1:  # Candidates are too frequent for branch prediction.
        for k in range(posting_count):
            next_candidate[0] = column = postings[k]
            counts[column] = new_count = max(counts[column], offset) + 1
            next_candidate += new_count == candidate_threshold
    else:
        for k in range(posting_count):
            column = postings[k]
            counts[column] = new_count = max(counts[column], offset) + 1
            if new_count == candidate_threshold:
                next_candidate[0] = column
                next_candidate += 1
    accumulator.candidate_count = next_candidate - accumulator.candidate_columns
