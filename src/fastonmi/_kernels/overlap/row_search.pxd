"""The state of the search for the best match of one row, which MaxScore and branch and bound share."""

from libc.stdint cimport int32_t, uint16_t, uint64_t
from libc.string cimport memset

from ..reducers.best_match cimport BestMatchReducer, Match, is_better_match
from .base cimport count_members_in_bitmap
from .size_sorted_index cimport SizeSortedIndex, get_members, get_size


cdef enum:
    MAX_COUNT_VALUE = 0xFFFF  # The counts have 16 bits.
    MAX_SEARCHED_ROW_SIZE = MAX_COUNT_VALUE - 1


cdef struct RowSearch:
    int32_t row_size
    uint64_t* row_bitmap
    int32_t* nodes  # The members that are in some column, by increasing degree.
    int32_t node_count
    Py_ssize_t posting_count  # The sum of their degrees.
    Match match  # The best match so far. Its index is set only if match_rank is -1.
    int32_t match_rank  # The rank of the match, or -1 if the search has not improved the initial match.

    # Buffers that one thread reuses for all rows.
    Py_ssize_t rank_bound  # Above every rank.
    uint16_t* counts  # Indexed by rank. Values up to count_offset denote 0, so the array is rarely cleared.
    Py_ssize_t count_offset
    int32_t* member_buffer  # The storage of `nodes`.
    int32_t* sort_keys  # Two entries per member.
    int32_t* rank_cutoffs  # For each scanned list, the negated rank at which its scan ended.
    uint64_t* rank_bitmap  # The columns that have occurred in the scan.
    int32_t* scanned_ranks  # The same columns, for clearing rank_bitmap, if they are few.
    int32_t* candidate_ranks
    char[64] cache_line_padding


cdef inline void reserve_counts(RowSearch* search, Py_ssize_t max_count) noexcept nogil:
    """Clear the counts if adding `max_count` to one of them could overflow."""
    if search.count_offset + max_count > MAX_COUNT_VALUE:
        memset(search.counts, 0, search.rank_bound * sizeof(uint16_t))
        search.count_offset = 0


cdef inline bint can_gain_improve(const RowSearch* search, BestMatchReducer reducer, double gain) noexcept nogil:
    """Return whether some column with this gain would be a better match."""
    return gain > search.match.gain or (gain == search.match.gain and gain > 0 and not reducer.ignores_ties)


cdef inline bint is_improvement(
    const RowSearch* search, BestMatchReducer reducer, SizeSortedIndex index, int32_t rank, double gain
) noexcept nogil:
    if gain != search.match.gain or reducer.ignores_ties:
        return gain > search.match.gain
    if search.match_rank >= 0:
        return rank < search.match_rank
    cdef const int32_t* column_indptr = reducer.sides[not reducer.is_transposed].indptr
    return is_better_match(&search.match, gain, index.community_indices[rank], column_indptr)


cdef inline bint update_match(
    RowSearch* search, BestMatchReducer reducer, SizeSortedIndex index, int32_t rank, int32_t overlap
) noexcept nogil:
    """Store the column of `rank` if it is a better match, and return whether it is."""
    cdef double gain = reducer.compute_gain(search.row_size, get_size(index, rank), overlap)
    if not is_improvement(search, reducer, index, rank, gain):
        return False
    search.match.gain, search.match.overlap, search.match_rank = gain, overlap, rank
    return True


cdef inline int32_t count_exact_overlap(const RowSearch* search, SizeSortedIndex index, int32_t rank) noexcept nogil:
    return count_members_in_bitmap(search.row_bitmap, get_members(index, rank), get_size(index, rank))
