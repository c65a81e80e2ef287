"""The base class of reducers, which aggregate the overlaps that an OverlapCounter computes."""


cdef class Reducer(Arena):
    """The methods are called in the order of their definition. Chunks and rows are processed in parallel."""

    cdef int allocate_buffers(self) except -1:
        """Allocate memory. `is_transposed` and `thread_count` are set before this call."""
        return 0

    cdef void initialize_chunk(self, Py_ssize_t chunk_index, Py_ssize_t chunk_count) noexcept nogil:
        """Initialize one of `chunk_count` chunks of the buffers."""

    cdef int32_t get_min_overlap(self, int32_t row_size) noexcept nogil:
        """Return the overlap from which a column is a candidate for a row of `row_size` members."""
        return 1

    cdef Py_ssize_t add_row(
        self, Py_ssize_t row_index, const SparseAccumulator* accumulator, int thread_index
    ) noexcept nogil:
        """Aggregate the overlaps of `row`, and return the number of columns visited."""
        return 0

    cdef void flush_candidates(self, int thread_index) noexcept nogil:
        """Process the candidates that add_row has queued. This is called at the end of each task."""

    cdef void finalize_chunk(self, Py_ssize_t chunk_index, Py_ssize_t chunk_count, int thread_index) noexcept nogil:
        """Aggregate one of `chunk_count` chunks of the buffers, after all rows are added."""

    cdef void merge_results(self) noexcept nogil:
        """Combine the partial results of the threads."""
