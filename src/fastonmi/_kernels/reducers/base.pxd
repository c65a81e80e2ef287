from libc.stdint cimport int32_t, uint32_t

from ..core.incidence cimport IncidenceMatrix
from ..core.memory cimport Arena


cdef struct SparseAccumulator:
    # The overlaps of one community (a row) with the communities of the other cover (the columns).
    uint32_t* counts  # Read these with get_overlap.
    uint32_t count_offset  # At least every count of the previous rows, so that `counts` needs no clearing.
    int32_t* candidate_columns  # The columns whose overlap reaches Reducer.get_min_overlap, or NULL for all columns.
    Py_ssize_t candidate_count


cdef inline int32_t get_overlap(const SparseAccumulator* accumulator, Py_ssize_t column_index) noexcept nogil:
    return max(accumulator.counts[column_index], accumulator.count_offset) - accumulator.count_offset


cdef inline int32_t get_candidate_column(const SparseAccumulator* accumulator, Py_ssize_t index) noexcept nogil:
    return index if accumulator.candidate_columns == NULL else accumulator.candidate_columns[index]


cdef class Reducer(Arena):
    cdef IncidenceMatrix x, y
    cdef bint is_transposed  # Whether the rows are the communities of y.
    cdef bint needs_x_as_rows
    cdef int thread_count
    cdef double cost_per_candidate  # The nanoseconds that add_row adds to each posting of an inverted index scan.

    # Statistics of the count, for tests and profiling.
    cdef readonly int strategy
    cdef readonly int used_thread_count
    cdef readonly long long step_count

    cdef int allocate_buffers(self) except -1
    cdef void initialize_chunk(self, Py_ssize_t chunk_index, Py_ssize_t chunk_count) noexcept nogil
    cdef int32_t get_min_overlap(self, int32_t row_size) noexcept nogil
    cdef Py_ssize_t add_row(
        self, Py_ssize_t row_index, const SparseAccumulator* accumulator, int thread_index
    ) noexcept nogil
    cdef void flush_candidates(self, int thread_index) noexcept nogil
    cdef void finalize_chunk(self, Py_ssize_t chunk_index, Py_ssize_t chunk_count, int thread_index) noexcept nogil
    cdef void merge_results(self) noexcept nogil
