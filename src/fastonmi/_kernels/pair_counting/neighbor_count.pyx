"""Solves the base case of BCubed: it sums the terms of the neighbors of one class, from their shared counts.

In the root problem, the term of a neighbor is its contribution to NeighborSums. Each split replaces the term by its
forward difference in the shared count of that side, and each factored community adds 1 to that shared count.
"""

from libc.stdint cimport uint32_t
from libc.string cimport memset

from ..core.parallel cimport check_interrupt
from .direct_count cimport (
    CLASSES_PER_BLOCK,
    PAIR_TABLE_BITS,
    PAIR_TABLE_WIDTH,
    accumulate_masks,
    accumulate_members,
    reserve_capacity,
    should_accumulate_densely,
)
from .histogram cimport MAX_SPLIT_DEPTH, get_split_depth
from .neighbor_sums cimport add_multiple, add_neighbors, clear_sums
from .subproblem cimport count_communities_y, get_degree

cdef enum:
    SHIFT_Y = 32  # A 64-bit packed count has the shared count in x in its low half, and that in y in its high half.


cdef void add_forward_differences(
    NeighborSums* sums, const int32_t* split_counts, int64_t shared_x, int64_t shared_y, uint64_t node_count
) noexcept nogil:
    """Add node_count times the forward difference of order split_counts[0] in x and split_counts[1] in y."""
    cdef int64_t i, j, coefficient, coefficient_x = 1
    for i in range(split_counts[0], -1, -1):
        coefficient = coefficient_x
        for j in range(split_counts[1], -1, -1):
            add_neighbors(sums, shared_x + i, shared_y + j, node_count * coefficient)
            coefficient = -coefficient * j // (split_counts[1] - j + 1)
        coefficient_x = -coefficient_x * i // (split_counts[0] - i + 1)


cdef inline TermTable* get_term_table(const CommonFactors* factors, NeighborScratch* scratch) except NULL nogil:
    cdef size_t table_index = factors.split_counts[1] * (MAX_SPLIT_DEPTH + 1) + factors.split_counts[0]
    if table_index >= scratch.term_tables.size():
        scratch.term_tables.resize(table_index + 1)
    cdef TermTable* table = &scratch.term_tables[table_index]
    if table.terms.empty():
        table.terms.resize(TERM_TABLE_WIDTH * TERM_TABLE_WIDTH)
        memset(table.is_cached, 0, sizeof(table.is_cached))
    return table


cdef inline void add_cached_terms(
    NeighborSums* sums,
    TermTable* table,
    const CommonFactors* factors,
    int64_t shared_x,
    int64_t shared_y,
    uint64_t node_count,
) noexcept nogil:
    shared_x += factors.factored_counts[0]
    shared_y += factors.factored_counts[1]
    if (shared_x | shared_y) >= TERM_TABLE_WIDTH:
        if get_split_depth(factors):
            add_forward_differences(sums, factors.split_counts, shared_x, shared_y, node_count)
        else:
            add_neighbors(sums, shared_x, shared_y, node_count)
        return
    cdef NeighborSums* term = table.terms.data() + shared_y * TERM_TABLE_WIDTH + shared_x
    if not table.is_cached[shared_y] >> shared_x & 1:
        table.is_cached[shared_y] |= 1ULL << shared_x
        clear_sums(term)
        add_forward_differences(term, factors.split_counts, shared_x, shared_y, 1)
    add_multiple(sums, term, node_count)


cdef int add_terms(
    NeighborSums* sums,
    const CommonFactors* factors,
    int64_t shared_x,
    int64_t shared_y,
    uint64_t node_count,
    NeighborScratch* scratch,
) except -1 nogil:
    """Add the terms of node_count nodes with the shared counts shared_x and shared_y, which exclude the factors."""
    add_cached_terms(sums, get_term_table(factors, scratch), factors, shared_x, shared_y, node_count)
    return 0


cdef int build_direct_member_lists(Problem* problem, MemberLists* lists, ThreadContext* context) except -1 nogil:
    """Set lists to the classes of each community that plan_problem selected for direct counting."""
    cdef Py_ssize_t community_index, k
    lists.indptr.assign(1, 0)
    lists.members.clear()
    for community_index in range(problem.community_count):
        for k in range(problem.member_indptr[community_index], problem.member_indptr[community_index + 1]):
            if problem.is_direct[problem.members[k]]:
                lists.members.push_back(problem.members[k])
        lists.indptr.push_back(lists.members.size())
        check_interrupt(context, problem.member_indptr[community_index + 1] - problem.member_indptr[community_index])
    return 0


cdef int add_direct_neighbors(
    NeighborSums* sums,
    Problem* problem,
    int32_t class_index,
    MemberLists* direct_lists,
    NeighborScratch* scratch,
    ThreadContext* context,
) except -1 nogil:
    """Add term(shared_x, shared_y) - term(0, 0) for each node of another class, unless a subproblem counts the pair.

    The subproblems count the pairs in which neither class is counted directly.
    """
    cdef const int32_t* indptr = problem.member_indptr.data()
    cdef const int32_t* members = problem.members.data()
    cdef Py_ssize_t degree_x, degree_y, nonzero_count
    cdef bint is_dense = False
    if problem.is_all_direct or problem.is_direct[class_index]:
        is_dense = should_accumulate_densely(problem, class_index)
    elif direct_lists.members.empty():
        return 0
    else:
        indptr, members = direct_lists.indptr.data(), direct_lists.members.data()
    if is_dense:
        degree_y = count_communities_y(problem, class_index)
        degree_x = get_degree(problem, class_index) - degree_y
        if max(degree_x, degree_y) < PAIR_TABLE_WIDTH:
            return add_neighbors_by_histogram(sums, problem, class_index, degree_x, degree_y, scratch, context)
    nonzero_count = accumulate_lists(problem, class_index, indptr, members, is_dense, &scratch.direct_scratch, context)
    add_nonzero_classes(sums, problem, class_index, nonzero_count, scratch)
    return check_interrupt(context, nonzero_count)


cdef Py_ssize_t accumulate_lists(
    Problem* problem,
    int32_t class_index,
    const int32_t* indptr,
    const int32_t* members,
    bint is_dense,
    DirectCountScratch* scratch,
    ThreadContext* context,
) except -1 nogil:
    """Fill packed_counts_64 and nonzero_classes from the member lists (indptr, members). Return the nonzero count."""
    reserve_capacity(scratch, problem.class_count, True)
    cdef uint64_t* packed_counts = scratch.packed_counts_64.data()
    cdef int32_t* nonzero_classes = scratch.nonzero_classes.data()
    cdef Py_ssize_t k, offset, community_index, start, end, nonzero_count = 0
    cdef uint64_t increment
    for k in range(problem.indptr[class_index], problem.indptr[class_index + 1]):
        community_index = problem.communities[k]
        start, end = indptr[community_index], indptr[community_index + 1]
        increment = 1ULL << SHIFT_Y * problem.sides[community_index]
        if is_dense:
            for offset in range(start, end):
                packed_counts[members[offset]] += increment
        else:
            nonzero_count = accumulate_members(
                members + start, end - start, increment, packed_counts, nonzero_classes, nonzero_count
            )
        check_interrupt(context, 1 + end - start)
    for k in range(problem.class_count if is_dense else 0):
        nonzero_classes[nonzero_count] = k
        nonzero_count += packed_counts[k] != 0
    return nonzero_count


cdef int add_nonzero_classes(
    NeighborSums* sums, Problem* problem, int32_t class_index, Py_ssize_t nonzero_count, NeighborScratch* scratch
) except -1 nogil:
    """Add the result of accumulate_lists to sums, and reset the packed counts to 0."""
    cdef uint64_t* packed_counts = scratch.direct_scratch.packed_counts_64.data()
    cdef const int32_t* nonzero_classes = scratch.direct_scratch.nonzero_classes.data()
    cdef Py_ssize_t k
    packed_counts[class_index] = 0  # The class itself then contributes term(0, 0) - term(0, 0).

    # Most neighbors share exactly one community. They are counted by its side, and added after the loop.
    cdef uint64_t[2] single_community_counts = [0, 0]
    cdef uint64_t packed_count, weight, neighbor_count = 0
    cdef const int32_t* weights = problem.weights.data()
    cdef const CommonFactors* factors = &problem.factors
    cdef TermTable* table = get_term_table(factors, scratch)
    for k in range(nonzero_count):
        packed_count, weight = packed_counts[nonzero_classes[k]], weights[nonzero_classes[k]]
        packed_counts[nonzero_classes[k]] = 0
        neighbor_count += weight
        if packed_count == 1:
            single_community_counts[0] += weight
        elif packed_count == <uint64_t>1 << SHIFT_Y:
            single_community_counts[1] += weight
        else:
            add_cached_terms(sums, table, factors, packed_count & 0xFFFFFFFFU, packed_count >> SHIFT_Y, weight)
    add_cached_terms(sums, table, factors, 1, 0, single_community_counts[0])
    add_cached_terms(sums, table, factors, 0, 1, single_community_counts[1])
    add_cached_terms(sums, table, factors, 0, 0, 0 - neighbor_count)
    return 0


cdef int add_neighbors_by_histogram(
    NeighborSums* sums,
    Problem* problem,
    int32_t class_index,
    Py_ssize_t degree_x,
    Py_ssize_t degree_y,
    NeighborScratch* scratch,
    ThreadContext* context,
) except -1 nogil:
    """Accumulate the member lists and masks, and add all classes. Both degrees must be below PAIR_TABLE_WIDTH."""
    reserve_capacity(&scratch.direct_scratch, problem.class_count, False)
    cdef uint32_t* packed_counts = scratch.direct_scratch.packed_counts_32.data()
    cdef uint64_t* node_counts = scratch.direct_scratch.pair_table.data()  # Indexed by packed count.
    cdef const int32_t* weights = problem.weights.data()
    cdef const int32_t* members = problem.members.data()
    cdef Py_ssize_t k, offset, community_index, start, end = 0
    cdef uint32_t increment
    for k in range(problem.indptr[class_index], problem.indptr[class_index + 1]):
        community_index = problem.communities[k]
        if not (problem.mask_word_count and problem.is_masked[community_index]):
            increment = 1 << PAIR_TABLE_BITS * problem.sides[community_index]
            for offset in range(problem.member_indptr[community_index], problem.member_indptr[community_index + 1]):
                packed_counts[members[offset]] += increment
    while end < problem.class_count:
        start, end = end, min(end + CLASSES_PER_BLOCK, problem.class_count)
        accumulate_masks(problem, class_index, start, end, PAIR_TABLE_BITS, packed_counts)
        for k in range(start, end):
            node_counts[packed_counts[k]] += weights[k]
        memset(packed_counts + start, 0, (end - start) * sizeof(uint32_t))
    node_counts[degree_y * PAIR_TABLE_WIDTH + degree_x] -= weights[class_index]

    cdef TermTable* table = get_term_table(&problem.factors, scratch)
    cdef uint64_t node_count, neighbor_count = 0
    cdef Py_ssize_t shared_x, shared_y
    for shared_y in range(degree_y + 1):
        for shared_x in range(degree_x + 1):
            node_count = node_counts[shared_y * PAIR_TABLE_WIDTH + shared_x]
            if node_count:
                node_counts[shared_y * PAIR_TABLE_WIDTH + shared_x] = 0
                neighbor_count += node_count
                add_cached_terms(sums, table, &problem.factors, shared_x, shared_y, node_count)
    add_cached_terms(sums, table, &problem.factors, 0, 0, 0 - neighbor_count)
    return check_interrupt(context, problem.class_count * (1 + degree_x + degree_y))
