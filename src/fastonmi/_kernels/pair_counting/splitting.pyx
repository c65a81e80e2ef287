"""Splits a pair counting problem into one subproblem per community, where that costs less than counting directly.

docs/design.md derives the recurrence.
"""

from ..core.tuning cimport tuning
from .direct_count cimport estimate_class_cost, estimate_direct_cost
from .histogram cimport MAX_SPLIT_DEPTH
from .subproblem cimport RowSelection, build_problem, get_degree, get_member_count

cdef enum:
    SUBPROBLEM_SAMPLE_COUNT = 4  # The number of subproblems that are built to estimate the cost of all subproblems.


cdef int initialize_split_scratch(SplitScratch* scratch, double relative_split_cost) except -1:
    scratch.subproblems.resize(MAX_SPLIT_DEPTH + 1)
    scratch.relative_split_cost = relative_split_cost
    return 0


cdef inline double get_split_cost_factor(SplitScratch* scratch) noexcept nogil:
    return tuning.omega_split_cost_factor * scratch.relative_split_cost


cdef inline double estimate_class_split_cost(double degree, SplitScratch* scratch) noexcept nogil:
    """Return the cost of copying a class, with its larger communities, to the subproblem of each of its communities."""
    return get_split_cost_factor(scratch) * degree * (30 + 3 * degree)


cdef bint build_subproblem(
    Problem* problem,
    int32_t community_index,
    SplitScratch* scratch,
    PairHistogram* histogram,
    int32_t* row_classes,
    ThreadContext* context,
) except -1 nogil:
    """Build the subproblem of the classes in community and the communities with a lower index, which are larger.

    Its rows are the classes that are not counted directly. histogram and row_classes are the outputs of build_problem,
    and may be NULL. Return whether there are at least two rows. Otherwise, nothing is built.
    """
    cdef const int32_t* members = problem.members.data() + problem.member_indptr[community_index]
    cdef Py_ssize_t k, member_count = get_member_count(problem, community_index)
    if not problem.is_direct.empty():
        scratch.split_members.clear()
        for k in range(member_count):
            if not problem.is_direct[members[k]]:
                scratch.split_members.push_back(members[k])
        members, member_count = scratch.split_members.data(), scratch.split_members.size()
    if member_count < 2:
        return False
    cdef Problem* subproblem = get_subproblem(problem, scratch)
    cdef RowSelection rows = RowSelection(
        indptr=problem.indptr.data(),
        communities=problem.communities.data(),
        weights=problem.weights.data(),
        sides=problem.sides.data(),
        row_indices=members,
        row_count=member_count,
        community_bound=community_index,
        keeps_all_communities=False,
        row_classes=row_classes,
    )
    subproblem.factors = problem.factors
    subproblem.factors.split_counts[<int>problem.sides[community_index]] += 1
    build_problem(subproblem, rows, &scratch.build_scratch, histogram, context)
    return True


cdef double estimate_split_cost(Problem* problem, SplitScratch* scratch) noexcept nogil:
    """Return the cost of building all subproblems of problem."""
    cdef double cost = 100 * get_split_cost_factor(scratch) * problem.community_count
    cdef Py_ssize_t class_index
    for class_index in range(problem.class_count):
        cost += estimate_class_split_cost(get_degree(problem, class_index), scratch)
    return cost


cdef double estimate_subproblem_pair_cost(
    Problem* problem, SplitScratch* scratch, ThreadContext* context
) except -1 nogil:
    """Return the cost of solving the subproblems, per pair of classes in a community.

    The estimate uses a systematic sample of SUBPROBLEM_SAMPLE_COUNT communities, weighted by their squared member
    counts.
    """
    cdef double member_count, direct_cost, subproblem_cost, total_weight = 0, cumulative_weight = 0, cost_sum = 0
    cdef Py_ssize_t community_index, multiplicity, sample_count = 0
    cdef Problem* subproblem = get_subproblem(problem, scratch)
    for community_index in range(problem.community_count):
        member_count = get_member_count(problem, community_index)
        total_weight += member_count * member_count
    for community_index in range(problem.community_count):
        member_count = get_member_count(problem, community_index)
        cumulative_weight += member_count * member_count
        multiplicity = <Py_ssize_t>(SUBPROBLEM_SAMPLE_COUNT * cumulative_weight / total_weight + 0.5) - sample_count
        if multiplicity:
            sample_count += multiplicity
            if build_subproblem(problem, community_index, scratch, NULL, NULL, context) and subproblem.class_count > 1:
                direct_cost = estimate_direct_cost(subproblem, False)
                subproblem_cost = min(direct_cost, estimate_split_cost(subproblem, scratch) + 0.7 * direct_cost)
                cost_sum += multiplicity * subproblem_cost / (member_count * member_count / 2)
    return tuning.omega_split_cost_factor * cost_sum / SUBPROBLEM_SAMPLE_COUNT


cdef double plan_problem(Problem* problem, SplitScratch* scratch, ThreadContext* context) except -1 nogil:
    """Select direct counting or splitting for each class, and return the estimated cost in nanoseconds."""
    cdef double direct_cost = estimate_direct_cost(problem, False), split_cost = direct_cost
    cdef double pair_cost, class_direct_cost, class_split_cost
    cdef Py_ssize_t class_index, k
    cdef double min_split_cost = (
        30 * get_split_cost_factor(scratch) * (problem.indptr[problem.class_count] + 3 * problem.community_count)
    )
    if get_split_depth(&problem.factors) == 0:  # For a small root problem, planning costs more than splitting saves.
        min_split_cost = max(min_split_cost, 1e6 * get_split_cost_factor(scratch))
    problem.is_direct.clear()
    if get_split_depth(&problem.factors) < MAX_SPLIT_DEPTH and direct_cost > min_split_cost:
        pair_cost = estimate_subproblem_pair_cost(problem, scratch, context)
        split_cost = 0
        problem.is_direct.resize(problem.class_count)
        for class_index in range(problem.class_count):
            class_direct_cost = estimate_class_cost(problem, class_index)
            class_split_cost = estimate_class_split_cost(get_degree(problem, class_index), scratch)
            for k in range(problem.indptr[class_index], problem.indptr[class_index + 1]):
                class_split_cost += pair_cost * get_member_count(problem, problem.communities[k]) / 2
            problem.is_direct[class_index] = class_direct_cost < class_split_cost
            split_cost += min(class_direct_cost, class_split_cost)
    problem.is_all_direct = direct_cost <= split_cost
    return estimate_direct_cost(problem, True) if problem.is_all_direct else split_cost
