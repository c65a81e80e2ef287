from libc.stdint cimport int32_t, int64_t

from ..core.csr cimport get_row_size
from ..core.incidence cimport IncidenceMatrix
from .base cimport Reducer


cdef struct Match:
    double gain  # 0 if the community has no match.
    int32_t index  # Of the matched community in the other cover.
    int32_t overlap


cdef struct CoverSide:
    const int32_t* indptr
    Py_ssize_t community_count
    Match* matches


cdef class BestMatchReducer(Reducer):
    # Up to this community size, the gain increases with the overlap and decreases with the size of the match.
    cdef int64_t max_small_size
    cdef bint ignores_ties  # The caller uses only the gain, so any match with the best gain is correct.
    cdef double similarity_threshold  # A gain that only communities of similar size reach, or INFINITY.

    # These arrays have one entry for x and one for y.
    cdef bint[2] is_side_optional  # The caller does not need the matches of this side.
    cdef bint[2] is_side_skipped  # The counter has left the matches of this optional side incomplete.
    cdef CoverSide sides[2]

    cdef Match* thread_matches  # The matches of the columns for threads 1, 2, ... Thread 0 writes to `sides`.
    cdef Py_ssize_t thread_stride

    cdef double compute_gain(self, int64_t size, int64_t match_size, int64_t overlap) noexcept nogil
    cdef int64_t compute_max_match_size(self, int64_t size, int64_t overlap, double min_gain) noexcept nogil
    cdef void update_pair(self, int thread_index, int32_t row, int32_t column, int32_t overlap) noexcept nogil
    cdef BestMatchReducer clone_for_covers(self, IncidenceMatrix x, IncidenceMatrix y)
    cdef void accumulate_matches(self, int side, Py_ssize_t begin, Py_ssize_t end, int thread_index) noexcept nogil
    cdef void merge_thread_matches(self, Py_ssize_t begin, Py_ssize_t end) noexcept nogil
    cdef void collect_thread_matches(self, Py_ssize_t chunk_index, Py_ssize_t chunk_count) noexcept nogil


cdef inline Match* get_row_matches(BestMatchReducer reducer) noexcept nogil:
    return reducer.sides[reducer.is_transposed].matches


cdef inline Match* get_column_matches(BestMatchReducer reducer, int thread_index) noexcept nogil:
    if thread_index:
        return reducer.thread_matches + (thread_index - 1) * reducer.thread_stride
    return reducer.sides[not reducer.is_transposed].matches


cdef inline bint is_better_match(
    const Match* current_match, double gain, int32_t index, const int32_t* indptr
) noexcept nogil:
    """Compare by gain, then by smaller size, then by lower index, so that the order of updates has no effect."""
    if gain < current_match.gain or gain <= 0:
        return False
    if gain > current_match.gain:
        return True
    cdef int32_t size = get_row_size(indptr, index), current_size = get_row_size(indptr, current_match.index)
    return size < current_size or (size == current_size and index < current_match.index)


cdef inline void update_best_match(Match* current_match, Match candidate, const int32_t* indptr) noexcept nogil:
    if is_better_match(current_match, candidate.gain, candidate.index, indptr):
        current_match[0] = candidate
