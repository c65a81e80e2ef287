"""Accumulates the pair counts of Omega. They are coefficients of the polynomials that docs/design.md derives."""

from libc.stdint cimport int32_t, uint64_t


cdef enum:
    MAX_SPLIT_DEPTH = 24


cdef struct CommonFactors:
    # By side, the numbers of communities that contain every node of a problem. z is the variable of the side.
    int32_t[2] split_counts  # Each community on which an ancestor was split contributes a factor (z - 1).
    int32_t[2] factored_counts  # Each other community contributes a factor z.


cdef struct PairHistogram:
    # A term may be negative. The arithmetic is modulo 2**64, so the final sums are exact.
    uint64_t* pair_counts[2]  # pair_counts[side][t] is the number of node pairs with shared count t.
    uint64_t agreement_count  # The number of node pairs whose shared counts in x and y are equal.
    const uint64_t* signed_binomials  # Entry d * (MAX_SPLIT_DEPTH + 1) + k is the coefficient of z**k in (z - 1)**d.


cdef inline long get_split_depth(const CommonFactors* factors) noexcept nogil:
    return factors.split_counts[0] + factors.split_counts[1]


cdef inline void add_pairs(
    PairHistogram* histogram, const CommonFactors* factors, long shared_x, long shared_y, uint64_t pair_count
) noexcept nogil:
    """Add pair_count node pairs with the shared counts shared_x and shared_y, which exclude the common factors."""
    cdef long k, split_depth = get_split_depth(factors)
    cdef const uint64_t* coefficients = histogram.signed_binomials + split_depth * (MAX_SPLIT_DEPTH + 1)
    shared_x += factors.factored_counts[0]
    shared_y += factors.factored_counts[1]
    if factors.split_counts[1] == 0:
        for k in range(split_depth + 1):
            histogram.pair_counts[0][shared_x + k] += pair_count * coefficients[k]
    if factors.split_counts[0] == 0:
        for k in range(split_depth + 1):
            histogram.pair_counts[1][shared_y + k] += pair_count * coefficients[k]
    k = factors.split_counts[1] - (shared_x - shared_y)
    if 0 <= k <= split_depth:
        histogram.agreement_count += pair_count * coefficients[k] * (1 - 2 * (factors.split_counts[1] & 1))


cdef inline void move_pairs(
    PairHistogram* histogram, const CommonFactors* factors, long shared_x, long shared_y, uint64_t pair_count
) noexcept nogil:
    """Move pair_count node pairs from the shared counts (0, 0) to (shared_x, shared_y)."""
    add_pairs(histogram, factors, shared_x, shared_y, pair_count)
    add_pairs(histogram, factors, 0, 0, 0 - pair_count)
