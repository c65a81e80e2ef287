"""Stores the best match of each community in the other cover. Subclasses define the gain that ranks the matches."""

from libc.string cimport memset

from ..core.parallel cimport get_chunk_start

from typing import NamedTuple

import numpy as np


class MatchArrays(NamedTuple):
    indices: object  # The index of each community's best match, or -1.
    overlap: object
    gain: object


cdef inline void clear_chunk(
    Match* matches, Py_ssize_t match_count, Py_ssize_t chunk_index, Py_ssize_t chunk_count
) noexcept nogil:
    cdef Py_ssize_t begin = get_chunk_start(match_count, chunk_index, chunk_count)
    cdef Py_ssize_t end = get_chunk_start(match_count, chunk_index + 1, chunk_count)
    memset(matches + begin, 0, (end - begin) * sizeof(Match))


cdef class BestMatchReducer(Reducer):
    cdef double compute_gain(self, int64_t size, int64_t match_size, int64_t overlap) noexcept nogil:
        """Return the quality of a match for a community of `size` members. 0 denotes no match."""
        return 0

    cdef int64_t compute_max_match_size(self, int64_t size, int64_t overlap, double min_gain) noexcept nogil:
        """Return an upper bound on the size of a small match that reaches `min_gain` with at most `overlap`."""
        return self.max_small_size

    cdef void update_pair(self, int thread_index, int32_t row, int32_t column, int32_t overlap) noexcept nogil:
        """Update the best matches of `row` and `column` with each other."""

    cdef BestMatchReducer clone_for_covers(self, IncidenceMatrix x, IncidenceMatrix y):
        """Return a reducer of the same class and options for the covers x and y."""
        raise NotImplementedError

    cdef void accumulate_matches(self, int side, Py_ssize_t begin, Py_ssize_t end, int thread_index) noexcept nogil:
        """Add the final matches of the communities in [begin, end) to the sums of the thread."""

    cdef int allocate_buffers(self) except -1:
        cdef IncidenceMatrix cover
        cdef int side
        for side in range(2):
            cover = self.y if side else self.x
            self.sides[side] = CoverSide(cover.indptr, cover.community_count, NULL)
            self.sides[side].matches = <Match*>self.allocate(cover.community_count * sizeof(Match))
        self.thread_stride = max(self.x.community_count, self.y.community_count) + 4  # Padding against false sharing.
        if self.thread_count > 1:
            self.thread_matches = <Match*>self.allocate((self.thread_count - 1) * self.thread_stride * sizeof(Match))
        return 0

    cdef void initialize_chunk(self, Py_ssize_t chunk_index, Py_ssize_t chunk_count) noexcept nogil:
        cdef Py_ssize_t column_count = self.sides[not self.is_transposed].community_count
        cdef int thread_index
        clear_chunk(get_row_matches(self), self.sides[self.is_transposed].community_count, chunk_index, chunk_count)
        for thread_index in range(self.thread_count):
            clear_chunk(get_column_matches(self, thread_index), column_count, chunk_index, chunk_count)

    cdef void merge_thread_matches(self, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
        """Merge the matches of all threads for the columns in [begin, end) into `sides`."""
        cdef Match* merged_matches = get_column_matches(self, 0)
        cdef const Match* thread_matches
        cdef const int32_t* row_indptr = self.sides[self.is_transposed].indptr
        cdef Py_ssize_t thread_index, column
        for thread_index in range(1, self.thread_count):
            thread_matches = get_column_matches(self, thread_index)
            for column in range(begin, end):
                update_best_match(merged_matches + column, thread_matches[column], row_indptr)

    cdef void collect_thread_matches(self, Py_ssize_t chunk_index, Py_ssize_t chunk_count) noexcept nogil:
        """Merge and clear one chunk of thread_matches. After all chunks, the caller may change is_transposed."""
        cdef Py_ssize_t begin = get_chunk_start(self.thread_stride, chunk_index, chunk_count)
        cdef Py_ssize_t end = get_chunk_start(self.thread_stride, chunk_index + 1, chunk_count)
        cdef int thread_index
        self.merge_thread_matches(begin, min(end, self.sides[not self.is_transposed].community_count))
        for thread_index in range(1, self.thread_count):
            clear_chunk(get_column_matches(self, thread_index), self.thread_stride, chunk_index, chunk_count)

    cdef void finalize_chunk(self, Py_ssize_t chunk_index, Py_ssize_t chunk_count, int thread_index) noexcept nogil:
        cdef Py_ssize_t begin, end
        cdef int side
        for side in range(2):
            begin = get_chunk_start(self.sides[side].community_count, chunk_index, chunk_count)
            end = get_chunk_start(self.sides[side].community_count, chunk_index + 1, chunk_count)
            if side != self.is_transposed:
                self.merge_thread_matches(begin, end)
            self.accumulate_matches(side, begin, end, thread_index)

    def is_side_complete(self, str side):
        """Return whether the best matches of `side` ("x" or "y") are complete. Call this after count_overlaps."""
        return not self.is_side_skipped[side == "y"]

    def get_matches(self, bint is_y):
        """Return a copy of the best matches of one cover."""
        cdef Py_ssize_t k, community_count = self.sides[is_y].community_count
        cdef const Match* matches = self.sides[is_y].matches
        result = MatchArrays(*[np.empty(community_count, dtype) for dtype in (np.int64, np.int64, np.float64)])
        cdef int64_t[::1] indices = result.indices, overlaps = result.overlap
        cdef double[::1] gains = result.gain
        for k in range(community_count):
            indices[k] = matches[k].index if matches[k].gain else -1
            overlaps[k], gains[k] = matches[k].overlap, matches[k].gain
        return result
