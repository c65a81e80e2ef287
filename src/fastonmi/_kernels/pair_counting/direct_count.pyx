"""Solves the base case of Omega: for each class, it accumulates the shared counts with all other classes.

A community is accumulated from its member list or, if that list is long, from one bit in the mask of each class.
Sparse accumulation records the nonzero counts. Dense accumulation does not, and scans all counts afterward.
"""

from libc.string cimport memset
from libcpp.algorithm cimport lower_bound

from ..core.cpu_dispatch cimport get_instruction_set
from ..core.parallel cimport check_interrupt
from ..core.tuning cimport tuning
from .histogram cimport move_pairs
from .subproblem cimport get_degree, get_member_count

# The costs in nanoseconds of accumulating one member, sparsely or densely, and of scanning one packed count.
cdef double SPARSE_STEP_NANOSECONDS = 2.5, DENSE_STEP_NANOSECONDS = 0.6, SCAN_NANOSECONDS = 0.6


cdef inline double estimate_list_cost(double step_count, double scan_count) noexcept nogil:
    """Return the lower of the costs of sparse and dense accumulation."""
    return min(
        SPARSE_STEP_NANOSECONDS * step_count, DENSE_STEP_NANOSECONDS * step_count + SCAN_NANOSECONDS * scan_count
    )


cdef double estimate_class_cost(Problem* problem, Py_ssize_t class_index) noexcept nogil:
    """Return the cost in nanoseconds of counting the pairs of class_index with all other classes, without masks."""
    cdef double step_count = 0
    cdef Py_ssize_t k
    for k in range(problem.indptr[class_index], problem.indptr[class_index + 1]):
        step_count += get_member_count(problem, problem.communities[k])
    return estimate_list_cost(step_count, problem.class_count)


cdef bint should_accumulate_densely(Problem* problem, Py_ssize_t class_index) noexcept nogil:
    cdef double break_even_cost = (
        SPARSE_STEP_NANOSECONDS * SCAN_NANOSECONDS * problem.class_count
        / (SPARSE_STEP_NANOSECONDS - DENSE_STEP_NANOSECONDS)
    )
    return problem.mask_word_count or estimate_class_cost(problem, class_index) > break_even_cost


cdef inline double estimate_pair_count(Problem* problem, Py_ssize_t community_index) noexcept nogil:
    """Return the approximate number of class pairs in community."""
    cdef double member_count = get_member_count(problem, community_index)
    return member_count * member_count / 2


cdef double estimate_direct_cost(Problem* problem, bint may_build_masks) except -1 nogil:
    """Return the cost in nanoseconds of counting all classes directly.

    If may_build_masks is true and masks reduce the cost, also build problem.masks.
    """
    cdef double pair_count = 0.5 * problem.class_count * problem.class_count, step_count = 0, masked_step_count = 0
    cdef double word_cost = tuning.omega_mask_cost_factor * get_instruction_set().mask_cost * pair_count
    # For a community with more class pairs than this, a mask bit is cheaper than the member list.
    cdef double mask_threshold = word_cost / 24 / DENSE_STEP_NANOSECONDS
    cdef Py_ssize_t community_index
    cdef Py_ssize_t[2] bit_counts = [0, 0]
    for community_index in range(problem.community_count):
        step_count += estimate_pair_count(problem, community_index)
        if estimate_pair_count(problem, community_index) > mask_threshold:
            bit_counts[<int>problem.sides[community_index]] += 1
            masked_step_count += estimate_pair_count(problem, community_index)
    cdef Py_ssize_t word_count_x = (bit_counts[0] + 31) // 32
    cdef Py_ssize_t word_count = word_count_x + (bit_counts[1] + 31) // 32
    cdef double list_cost = estimate_list_cost(step_count, pair_count)
    cdef double mask_cost = (
        DENSE_STEP_NANOSECONDS * (step_count - masked_step_count)
        + word_count * word_cost
        + tuning.omega_mask_cost_factor * SCAN_NANOSECONDS * pair_count
    )
    problem.mask_word_count = 0
    if needs_64_bit_counts(problem):
        mask_cost = list_cost  # Masks support only 32-bit packed counts.
    if may_build_masks and mask_cost < list_cost:
        problem.mask_word_count_x, problem.mask_word_count = word_count_x, word_count
        build_masks(problem, mask_threshold)
    return min(list_cost, mask_cost) + 10.0 * problem.indptr[problem.class_count]


cdef int build_masks(Problem* problem, double mask_threshold) except -1 nogil:
    """Assign one bit of problem.masks to each community with more than mask_threshold class pairs."""
    cdef Py_ssize_t community_index, k, bit_index
    cdef Py_ssize_t[2] next_bit_indices = [0, 32 * problem.mask_word_count_x]
    problem.masks.assign(problem.mask_word_count * problem.class_count, 0)
    problem.is_masked.resize(problem.community_count)
    for community_index in range(problem.community_count):
        problem.is_masked[community_index] = estimate_pair_count(problem, community_index) > mask_threshold
        if problem.is_masked[community_index]:
            bit_index = next_bit_indices[<int>problem.sides[community_index]]
            next_bit_indices[<int>problem.sides[community_index]] += 1
            for k in range(problem.member_indptr[community_index], problem.member_indptr[community_index + 1]):
                problem.masks[bit_index // 32 * problem.class_count + problem.members[k]] |= (
                    <uint32_t>1 << bit_index % 32
                )
    return 0


cdef inline Py_ssize_t get_max_degree(Problem* problem) noexcept nogil:
    return max(problem.max_degrees[0], problem.max_degrees[1])


cdef inline bint needs_64_bit_counts(Problem* problem) noexcept nogil:
    return get_max_degree(problem) >= tuning.omega_min_wide_degree


cdef inline void record_pairs(
    Problem* problem,
    DirectCountScratch* scratch,
    PairHistogram* histogram,
    PackedCount packed_count,
    int shift_y,
    uint64_t pair_count,
) noexcept nogil:
    """Add pair_count to scratch.pair_table if both shared counts are in its range. Otherwise, update histogram."""
    cdef uint64_t shared_x = packed_count & ((<uint64_t>1 << shift_y) - 1), shared_y = packed_count >> shift_y
    if (shared_x | shared_y) < PAIR_TABLE_WIDTH:
        scratch.pair_table[shared_y * PAIR_TABLE_WIDTH + shared_x] += pair_count
    else:
        move_pairs(histogram, &problem.factors, shared_x, shared_y, pair_count)


cdef int count_class_pairs(
    Problem* problem,
    int32_t class_index,
    PackedCount* packed_counts,
    DirectCountScratch* scratch,
    PairHistogram* histogram,
    ThreadContext* context,
) except -1 nogil:
    """Count the pairs of class_index with each later class, and with each earlier one that is not counted directly."""
    cdef const int32_t* weights = problem.weights.data()
    cdef const int32_t* members = problem.members.data()
    cdef int32_t* nonzero_classes = scratch.nonzero_classes.data()
    cdef uint64_t* pair_table = scratch.pair_table.data()
    cdef int32_t community_index, neighbor_index, start_class = class_index + 1 if problem.is_all_direct else 0
    cdef Py_ssize_t k, offset, start, end, nonzero_count = 0
    cdef uint64_t pair_count, weight = weights[class_index]
    cdef PackedCount increment
    cdef bint is_uncounted
    cdef bint fits_pair_table = min(get_max_degree(problem), get_degree(problem, class_index)) < PAIR_TABLE_WIDTH
    cdef int shift_y = PAIR_TABLE_BITS if fits_pair_table else 4 * sizeof(PackedCount)
    cdef bint is_dense = should_accumulate_densely(problem, class_index)
    for k in range(problem.indptr[class_index], problem.indptr[class_index + 1]):
        community_index = problem.communities[k]
        if problem.mask_word_count and problem.is_masked[community_index]:
            continue
        increment = <PackedCount>1 << shift_y * problem.sides[community_index]
        end = problem.member_indptr[community_index + 1]
        start = lower_bound(members + problem.member_indptr[community_index], members + end, start_class) - members
        if is_dense:
            for offset in range(start, end):
                packed_counts[members[offset]] += increment
        else:
            nonzero_count = accumulate_members(
                members + start, end - start, increment, packed_counts, nonzero_classes, nonzero_count
            )
        check_interrupt(context, 1 + end - start)

    for k in range(nonzero_count):
        neighbor_index = nonzero_classes[k]
        is_uncounted = neighbor_index > class_index or not problem.is_direct[neighbor_index]
        pair_count = weight * weights[neighbor_index] * is_uncounted
        record_pairs(problem, scratch, histogram, packed_counts[neighbor_index], shift_y, pair_count)
        packed_counts[neighbor_index] = 0
    end = start_class
    while is_dense and end < problem.class_count:
        start, end = end, min(end + CLASSES_PER_BLOCK, problem.class_count)
        if PackedCount is uint32_t:
            accumulate_masks(problem, class_index, start, end, shift_y, packed_counts)
        for k in range(start, min(end, class_index + 1)):
            pair_count = weight * weights[k] * (not problem.is_direct[k])
            record_pairs(problem, scratch, histogram, packed_counts[k], shift_y, pair_count)
        if fits_pair_table:  # With shift_y == PAIR_TABLE_BITS, a packed count is an index into pair_table.
            for k in range(max(start, class_index + 1), end):
                pair_table[packed_counts[k]] += weight * weights[k]
        else:
            for k in range(max(start, class_index + 1), end):
                record_pairs(problem, scratch, histogram, packed_counts[k], shift_y, weight * weights[k])
        memset(packed_counts + start, 0, (end - start) * sizeof(PackedCount))
        check_interrupt(context, CLASSES_PER_BLOCK * (1 + problem.mask_word_count))
    return 0


cdef int count_direct_pairs(
    Problem* problem,
    Py_ssize_t start_class,
    Py_ssize_t end_class,
    DirectCountScratch* scratch,
    PairHistogram* histogram,
    ThreadContext* context,
) except -1 nogil:
    """Count the pairs of each class in [start_class, end_class) that plan_problem selected for direct counting."""
    cdef Py_ssize_t class_index
    cdef bint has_direct_class = False
    for class_index in range(start_class, end_class):
        if not (problem.is_all_direct or problem.is_direct[class_index]):
            continue
        if not has_direct_class:
            reserve_capacity(scratch, problem.class_count, needs_64_bit_counts(problem))
            has_direct_class = True
        if needs_64_bit_counts(problem):
            count_class_pairs(problem, class_index, scratch.packed_counts_64.data(), scratch, histogram, context)
        else:
            count_class_pairs(problem, class_index, scratch.packed_counts_32.data(), scratch, histogram, context)
    if has_direct_class:
        flush_pair_table(problem, scratch.pair_table.data(), histogram)
    return 0


cdef inline void flush_pair_table(Problem* problem, uint64_t* pair_table, PairHistogram* histogram) noexcept nogil:
    """Apply the counts in pair_table to histogram, and reset them to 0."""
    cdef Py_ssize_t shared_x, shared_y, table_index
    for shared_y in range(min(problem.max_degrees[1] + 1, PAIR_TABLE_WIDTH)):
        for shared_x in range(min(problem.max_degrees[0] + 1, PAIR_TABLE_WIDTH)):
            table_index = shared_y * PAIR_TABLE_WIDTH + shared_x
            if pair_table[table_index]:
                move_pairs(histogram, &problem.factors, shared_x, shared_y, pair_table[table_index])
                pair_table[table_index] = 0


cdef int reserve_capacity(DirectCountScratch* scratch, size_t class_count, bint is_64_bit) except -1 nogil:
    scratch.pair_table.resize(PAIR_TABLE_WIDTH * PAIR_TABLE_WIDTH)
    scratch.nonzero_classes.resize(max(scratch.nonzero_classes.size(), class_count + 1))
    if is_64_bit:
        scratch.packed_counts_64.resize(max(scratch.packed_counts_64.size(), class_count))
    else:
        scratch.packed_counts_32.resize(max(scratch.packed_counts_32.size(), class_count))
    return 0
