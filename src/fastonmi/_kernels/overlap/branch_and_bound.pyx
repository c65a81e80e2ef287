"""Finds the best match of a row by verifying the columns of its rarest members, for nodes in thousands of columns."""

from libc.stdint cimport int32_t, uint64_t
from libcpp.algorithm cimport lower_bound

from ..core.bitmap cimport popcount, prefetch
from ..core.csr cimport get_row_size
from ..core.parallel cimport check_interrupt
from .row_search cimport can_gain_improve, count_exact_overlap, is_improvement, reserve_counts, update_match
from .signature cimport get_signature_bit
from .size_sorted_index cimport get_first_rank, get_size

cdef enum:
    SATURATED_SIGNATURE_SIZE = 32  # This many nodes set most bits of a signature.
    MAX_UNFILTERED_LIST_LENGTH = 8  # Verifying the columns of such a posting list is faster than filtering them.
    BOUND_COST_IN_POSTINGS = 8
    VERIFICATION_COST_IN_POSTINGS = 32


cdef struct Branch:
    int32_t unvisited_count  # The number of members whose posting lists have not been visited.
    uint64_t unvisited_signature  # The signature of those members, or 0 if the signature filter is off.
    double remaining_budget


cdef inline bint has_min_popcount(uint64_t word, int min_popcount) noexcept nogil:
    """Return popcount(word) >= min_popcount. A test for two bits decides nearly every case."""
    if min_popcount <= 1:
        return word != 0 or min_popcount <= 0
    return word & (word - 1) != 0 and popcount(word) >= min_popcount


cdef inline int32_t compute_min_overlap(
    const RowSearch* search,
    BestMatchReducer reducer,
    SizeSortedIndex index,
    const Branch* branch,
    int32_t rank,
    int32_t size,
) noexcept nogil:
    """Return the overlap at which the column of `rank`, or a later one of its size, is a better match, or else 0."""
    cdef int32_t overlap = min(size, branch.unvisited_count)
    if not is_improvement(search, reducer, index, rank, reducer.compute_gain(search.row_size, size, overlap)):
        return 0
    if not branch.unvisited_signature:  # Only the signature filter uses the exact value.
        return 1
    while overlap > 1:
        if not is_improvement(search, reducer, index, rank, reducer.compute_gain(search.row_size, size, overlap - 1)):
            break
        overlap -= 1
    return overlap


cdef inline int visit_posting_list(
    RowSearch* search,
    BestMatchReducer reducer,
    SizeSortedIndex index,
    Branch* branch,
    int32_t node,
    ThreadContext* context,
) except -1 nogil:
    """Verify the columns of `node` that pass the bounds, until the budget is exceeded."""
    cdef const int32_t* posting = index.posting_lists.indices + index.posting_lists.indptr[node]
    cdef const int32_t* list_end = index.posting_lists.indices + index.posting_lists.indptr[node + 1]
    cdef const int32_t* run_begin
    cdef const uint64_t* signatures = index.packed_signatures
    cdef uint64_t row_signature = branch.unvisited_signature
    cdef int32_t min_overlap, size, rank_cutoff
    cdef int min_shared_bit_count, unhashed_count = branch.unvisited_count - popcount(row_signature)
    while posting < list_end and branch.remaining_budget >= 0:
        if not row_signature and search.counts[posting[0]] == search.count_offset:
            posting += 1
            branch.remaining_budget -= 1
            continue
        size = get_size(index, posting[0])
        if size > reducer.max_small_size:  # It is counted in full when it is a row.
            break
        branch.remaining_budget -= BOUND_COST_IN_POSTINGS
        rank_cutoff = get_first_rank(index, size + 1)
        min_overlap = compute_min_overlap(search, reducer, index, branch, posting[0], size)
        if not min_overlap:
            if size >= branch.unvisited_count:
                break
            posting = lower_bound(posting, list_end, rank_cutoff)
            continue
        run_begin, min_shared_bit_count = posting, min_overlap - unhashed_count
        while posting < list_end and posting[0] < rank_cutoff:
            prefetch(signatures + posting[24])
            if has_min_popcount(signatures[posting[0]] & row_signature, min_shared_bit_count):
                break
            posting += 1
        branch.remaining_budget -= (posting - run_begin) / 2.0
        check_interrupt(context, posting - run_begin)
        if posting < list_end and posting[0] < rank_cutoff:
            if search.counts[posting[0]] != search.count_offset:
                search.counts[posting[0]] = search.count_offset
                update_match(search, reducer, index, posting[0], count_exact_overlap(search, index, posting[0]))
                branch.remaining_budget -= VERIFICATION_COST_IN_POSTINGS + size
                check_interrupt(context, VERIFICATION_COST_IN_POSTINGS + size)
            posting += 1
    return 0


cdef bint search_with_branch_and_bound(
    RowSearch* search, BestMatchReducer reducer, SizeSortedIndex index, double budget, ThreadContext* context
) except -1 nogil:
    """Visit the members by increasing degree, and return False if that costs more than `budget` postings.

    A column that has not occurred yet has an overlap of at most the number of unvisited members.
    """
    cdef Branch branch = Branch(search.node_count, 0, budget)
    cdef Py_ssize_t i, k
    cdef double max_gain
    # The counts serve as a set: a column is verified if its count equals count_offset.
    reserve_counts(search, 1)
    search.count_offset += 1
    for i in range(search.node_count):
        branch.unvisited_count, branch.unvisited_signature = search.node_count - i, 0
        max_gain = reducer.compute_gain(search.row_size, branch.unvisited_count, branch.unvisited_count)
        if branch.remaining_budget < 0 or not can_gain_improve(search, reducer, max_gain):
            break
        if (
            branch.unvisited_count < SATURATED_SIGNATURE_SIZE
            and get_row_size(index.posting_lists.indptr, search.nodes[i]) > MAX_UNFILTERED_LIST_LENGTH
        ):
            for k in range(i + 1, search.node_count):
                branch.unvisited_signature |= get_signature_bit(search.nodes[k])
        visit_posting_list(search, reducer, index, &branch, search.nodes[i], context)
    return branch.remaining_budget >= 0
