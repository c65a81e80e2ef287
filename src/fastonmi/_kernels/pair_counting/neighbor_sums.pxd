"""The sums from which BCubed computes the recall and the precision of one node.

The neighbors of a node on one side are the nodes with a positive shared count on that side. Each contributes the
ratio min(shared_x, shared_y) / shared count. The ratios are fixed-point numbers and the arithmetic is modulo 2**64, so
the alternating sums of the recurrence are exact. The result is independent of the plan and of the thread count.
"""

from libc.stdint cimport int64_t, uint64_t


cdef enum:
    # A ratio is stored in two words of LIMB_BITS bits each, so that the sums over 2**31 nodes do not overflow.
    LIMB_BITS = 31
    # The offsets of the words of one side.
    NEIGHBOR_COUNT_OFFSET = 0
    HIGH_LIMB_OFFSET = 1
    LOW_LIMB_OFFSET = 2
    WORDS_PER_SIDE = 3
    WORD_COUNT = 6


cdef struct NeighborSums:
    uint64_t[WORD_COUNT] words


cdef inline void clear_sums(NeighborSums* sums) noexcept nogil:
    cdef int k
    for k in range(WORD_COUNT):
        sums.words[k] = 0


cdef inline void add_multiple(NeighborSums* sums, const NeighborSums* term, uint64_t factor) noexcept nogil:
    cdef int k
    for k in range(WORD_COUNT):
        sums.words[k] += factor * term.words[k]


cdef inline void add_neighbors(
    NeighborSums* sums, int64_t shared_x, int64_t shared_y, uint64_t node_count
) noexcept nogil:
    """Add node_count nodes with the shared counts shared_x and shared_y."""
    cdef int64_t shared_count, fixed_point_ratio
    cdef uint64_t* words
    cdef int side_index
    for side_index in range(2):
        words, shared_count = sums.words + side_index * WORDS_PER_SIDE, shared_y if side_index else shared_x
        if shared_count:
            fixed_point_ratio = <int64_t>(<double>min(shared_x, shared_y) / shared_count * (1LL << 2 * LIMB_BITS))
            words[<int>NEIGHBOR_COUNT_OFFSET] += node_count
            words[<int>HIGH_LIMB_OFFSET] += node_count * (fixed_point_ratio >> LIMB_BITS)
            words[<int>LOW_LIMB_OFFSET] += node_count * (fixed_point_ratio & ((1LL << LIMB_BITS) - 1))


cdef inline double compute_mean_ratio(const NeighborSums* sums, int side_index) noexcept nogil:
    """Return the recall of the node for side 0, and its precision for side 1. Return 0 if it has no neighbor."""
    cdef const uint64_t* words = sums.words + side_index * WORDS_PER_SIDE
    cdef double limb_scale = 1.0 / (1LL << LIMB_BITS)
    cdef double ratio_sum = (words[<int>HIGH_LIMB_OFFSET] + words[<int>LOW_LIMB_OFFSET] * limb_scale) * limb_scale
    return ratio_sum / words[<int>NEIGHBOR_COUNT_OFFSET] if words[<int>NEIGHBOR_COUNT_OFFSET] else 0
