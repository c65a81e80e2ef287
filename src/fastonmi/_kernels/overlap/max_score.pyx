"""Finds the best match of a row by a posting list scan with early termination, as in MaxScore.

The members are visited by increasing degree. Each column is scanned until the remaining members, plus a margin, are
too few for it to be a better match. So a better match occurs at least twice. docs/design.md has the proof.

Most columns occur once. A bitmap, which fits in the cache, detects the repeated ones, and only those are counted.
"""

from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..core.bitmap cimport count_trailing_zeros, get_word_count, prefetch
from ..core.csr cimport get_row_size
from ..core.parallel cimport check_interrupt
from .row_search cimport can_gain_improve, count_exact_overlap, is_improvement, reserve_counts, update_match
from .size_sorted_index cimport get_first_rank, get_size

cdef enum:
    MIN_BISECTED_LIST_LENGTH = 32
    LOOKUP_COST_IN_MEMBERS = 32  # A binary search in a posting list takes as long as this many bitmap tests.
    MEMBERS_PER_MARGIN = 20  # A larger margin scans more postings, and verifies fewer candidates.


cdef struct Scan:
    Py_ssize_t list_count, posting_count  # The numbers scanned so far.
    # search.candidate_ranks holds the candidates, followed by the repeated postings that are not counted yet.
    Py_ssize_t candidate_count, repeat_end
    int32_t min_overlap  # No column with a lower overlap is a better match.
    int32_t leader_rank  # The last candidate that was verified for its count, or -1.


cdef inline Py_ssize_t count_values_below(const int32_t* values, Py_ssize_t length, int32_t limit) noexcept nogil:
    """Return the lower bound of `limit` in ascending values, by a branch-free binary search."""
    cdef Py_ssize_t half_length, offset = 0
    while length > 1:
        half_length = length >> 1
        offset += half_length if values[offset + half_length - 1] < limit else 0
        length -= half_length
    return offset + (length > 0 and values[offset] < limit)


cdef inline Py_ssize_t get_hub_degree(SizeSortedIndex index, Py_ssize_t scanned_count) noexcept nogil:
    """Return the length from which a posting list takes longer than branch and bound on the preceding lists."""
    # With skewed degrees, many columns share the same hubs, and most postings are repeats, which are expensive.
    return 32 + scanned_count if index.has_skewed_degrees else 600 + 8 * scanned_count


cdef inline void raise_min_overlap(const RowSearch* search, BestMatchReducer reducer, Scan* scan) noexcept nogil:
    cdef int32_t overlap, high = search.node_count + 1
    while scan.min_overlap < high:
        overlap = (scan.min_overlap + high) >> 1
        if can_gain_improve(search, reducer, reducer.compute_gain(search.row_size, overlap, overlap)):
            high = overlap
        else:
            scan.min_overlap = overlap + 1


cdef inline Py_ssize_t scan_postings(
    RowSearch* search, Scan* scan, const int32_t* postings, Py_ssize_t length, int32_t rank_cutoff
) noexcept nogil:
    """Set the bits of the postings below `rank_cutoff`, collect the repeated ones, and return the posting count."""
    cdef uint64_t* bitmap = search.rank_bitmap
    cdef int32_t* next_repeat = search.candidate_ranks + scan.repeat_end
    cdef Py_ssize_t block_end, k = 0
    cdef uint32_t rank
    cdef uint64_t word, repeat_mask
    while k < length and postings[k] < rank_cutoff:
        repeat_mask, block_end = 0, min(k + 64, length)
        while k < block_end and postings[k] < rank_cutoff:
            rank = postings[k]
            word = bitmap[rank >> 6]
            bitmap[rank >> 6] = word | <uint64_t>1 << (rank & 63)
            repeat_mask = 2 * repeat_mask + (word >> (rank & 63) & 1)
            k += 1
        while repeat_mask:
            next_repeat[0] = postings[k - 1 - count_trailing_zeros(repeat_mask)]
            next_repeat += 1
            repeat_mask &= repeat_mask - 1
    scan.repeat_end = next_repeat - search.candidate_ranks
    if scan.posting_count + k <= get_word_count(search.rank_bound) // 4:
        memcpy(search.scanned_ranks + scan.posting_count, postings, k * sizeof(int32_t))
    scan.posting_count += k
    return k


cdef inline void clear_rank_bitmap(RowSearch* search, const Scan* scan) noexcept nogil:
    cdef Py_ssize_t k, word_count = get_word_count(search.rank_bound)
    if scan.posting_count > word_count // 4:
        memset(search.rank_bitmap, 0, word_count * sizeof(uint64_t))
        return
    for k in range(scan.posting_count):
        search.rank_bitmap[search.scanned_ranks[k] >> 6] = 0


cdef inline void count_repeats(RowSearch* search, Scan* scan) noexcept nogil:
    """Add the collected postings to search.counts, which exclude the first occurrence, and list the new candidates."""
    cdef uint16_t* counts = search.counts
    cdef int32_t* ranks = search.candidate_ranks
    cdef Py_ssize_t k, end = scan.repeat_end, candidate_count = scan.candidate_count
    cdef uint32_t old_count, offset = search.count_offset
    cdef int32_t rank
    for k in range(candidate_count, min(candidate_count + 16, end)):
        prefetch(counts + ranks[k])
    for k in range(scan.candidate_count, end):
        prefetch(counts + ranks[min(k + 16, end - 1)])
        ranks[candidate_count] = rank = ranks[k]
        old_count = counts[rank]
        counts[rank] = max(old_count, offset) + 1
        candidate_count += old_count <= offset
    scan.candidate_count = scan.repeat_end = candidate_count


cdef inline void verify_candidate(
    RowSearch* search, BestMatchReducer reducer, SizeSortedIndex index, Scan* scan, int32_t rank
) noexcept nogil:
    """Complete the overlap of a candidate, unless its upper bound is too low, and update the match."""
    cdef int32_t size = get_size(index, rank), overlap = 1 + search.counts[rank] - search.count_offset
    cdef Py_ssize_t k, length, offset, scanned_count = count_values_below(search.rank_cutoffs, scan.list_count, -rank)
    cdef int32_t max_overlap = min(overlap + search.node_count - scanned_count, size)
    cdef const int32_t* postings
    if not is_improvement(search, reducer, index, rank, reducer.compute_gain(search.row_size, size, max_overlap)):
        return
    if overlap < size <= LOOKUP_COST_IN_MEMBERS * (search.node_count - scanned_count):
        overlap = count_exact_overlap(search, index, rank)
    elif overlap < size:
        for k in range(scanned_count, search.node_count):
            postings = index.posting_lists.indices + index.posting_lists.indptr[search.nodes[k]]
            length = get_row_size(index.posting_lists.indptr, search.nodes[k])
            offset = count_values_below(postings, length, rank)
            overlap += offset < length and postings[offset] == rank
    if update_match(search, reducer, index, rank, overlap):
        raise_min_overlap(search, reducer, scan)


cdef inline void verify_leader(
    RowSearch* search, BestMatchReducer reducer, SizeSortedIndex index, Scan* scan
) noexcept nogil:
    """Verify the candidate with the highest count, whose overlap lets the scan end early, if it is a new one."""
    cdef uint64_t k, max_key = 0
    count_repeats(search, scan)
    if not scan.candidate_count:
        return
    for k in range(<uint64_t>scan.candidate_count):
        max_key = max(max_key, <uint64_t>search.counts[search.candidate_ranks[k]] << 32 | k)
    if scan.leader_rank < 0 or max_key >> 32 > search.counts[scan.leader_rank]:
        scan.leader_rank = search.candidate_ranks[<uint32_t>max_key]
        scan.candidate_count = scan.repeat_end = scan.candidate_count - 1
        search.candidate_ranks[<uint32_t>max_key] = search.candidate_ranks[scan.candidate_count]
        verify_candidate(search, reducer, index, scan, scan.leader_rank)


cdef bint scan_with_max_score(
    RowSearch* search, BestMatchReducer reducer, SizeSortedIndex index, bint stops_at_hub, ThreadContext* context
) except -1 nogil:
    """Return True, or False if `stops_at_hub` and the next posting list is much longer than all previous ones."""
    cdef bint is_complete = True
    cdef const int32_t* indptr = index.posting_lists.indptr
    cdef const int32_t* postings
    cdef Scan scan = Scan(0, 0, 0, 0, reducer.get_min_overlap(search.row_size), -1)
    cdef int32_t margin = 1 + search.node_count // MEMBERS_PER_MARGIN, max_overlap, min_rank
    cdef int32_t rank_cutoff = get_first_rank(index, reducer.max_small_size + 1), lowest_rank = rank_cutoff
    cdef Py_ssize_t i, k, length, skipped_count, max_size, next_checkpoint = 2
    if search.match.gain:
        raise_min_overlap(search, reducer, &scan)
    reserve_counts(search, search.node_count)
    for i in range(search.node_count):
        max_overlap = min(search.node_count - i + margin, search.node_count)
        if max_overlap < scan.min_overlap:
            break
        postings = index.posting_lists.indices + indptr[search.nodes[min(i + 2, search.node_count - 1)]]
        for k in range(4):
            prefetch(postings + 16 * k)
        postings, length = index.posting_lists.indices + indptr[search.nodes[i]], get_row_size(indptr, search.nodes[i])
        if stops_at_hub and length > get_hub_degree(index, scan.posting_count):
            is_complete = False
            break
        if scan.min_overlap == 1 and postings[0] < lowest_rank:  # At an overlap of 1, the smallest column is best.
            lowest_rank = postings[0]
            update_match(search, reducer, index, lowest_rank, 1)
        max_size = reducer.compute_max_match_size(search.row_size, max_overlap, search.match.gain)
        rank_cutoff = min(rank_cutoff, get_first_rank(index, max_size + 1))
        search.rank_cutoffs[i], scan.list_count = -rank_cutoff, i + 1
        min_rank, skipped_count = get_first_rank(index, scan.min_overlap), 0
        if length >= MIN_BISECTED_LIST_LENGTH and postings[length // 4] < min_rank:
            skipped_count = count_values_below(postings, length, min_rank)
        length = scan_postings(search, &scan, postings + skipped_count, length - skipped_count, rank_cutoff)
        check_interrupt(context, 1 + length)
        if scan.repeat_end and (scan.list_count >= next_checkpoint or scan.repeat_end > search.rank_bound):
            next_checkpoint = scan.list_count + scan.list_count // 2
            verify_leader(search, reducer, index, &scan)
    if scan.repeat_end > scan.candidate_count:
        verify_leader(search, reducer, index, &scan)
    for k in range(scan.candidate_count if is_complete else 0):
        if search.counts[search.candidate_ranks[k]] - search.count_offset >= min(scan.min_overlap - 1, margin):
            verify_candidate(search, reducer, index, &scan, search.candidate_ranks[k])
            check_interrupt(context, LOOKUP_COST_IN_MEMBERS)
    clear_rank_bitmap(search, &scan)
    search.count_offset += scan.list_count
    return is_complete
