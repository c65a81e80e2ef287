"""Computes the sums of extended BCubed for overlapping covers, by the divide and conquer of Omega.

Solving a problem gives each class the sum of term(shared_x, shared_y) - term(0, 0) over the nodes of the other classes.
neighbor_count.pyx defines the terms, and docs/design.md derives the recurrence.
"""

cimport cython
from libc.stdint cimport int32_t, uint64_t
from libcpp.atomic cimport atomic
from libcpp.vector cimport vector

from ..core.fixed_point cimport FixedPointSum, add_partial_sum, add_term, convert_to_double
from ..core.incidence cimport IncidenceMatrix
from ..core.parallel cimport (
    Job,
    ThreadContext,
    check_interrupt,
    create_serial_context,
    get_chunk_start,
    get_thread_count,
)
from .histogram cimport MAX_SPLIT_DEPTH, get_split_depth
from .neighbor_count cimport MemberLists, NeighborScratch, add_direct_neighbors, add_terms, build_direct_member_lists
from .neighbor_sums cimport WORD_COUNT, NeighborSums, add_multiple, add_neighbors, clear_sums, compute_mean_ratio
from .splitting cimport SplitScratch, build_subproblem, get_subproblem, initialize_split_scratch, plan_problem
from .subproblem cimport NO_CLASS, Problem, build_root_problem, count_communities_y, get_degree, get_member_count

cdef enum:
    MAX_THREAD_COUNT = 16  # This limits memory use, since each thread needs a packed count per class.

cdef enum:
    SPLIT_PHASE, SCORE_PHASE, PHASE_COUNT

# Splitting is cheaper relative to direct counting than for Omega, because BCubed counts each pair in both directions.
cdef double RELATIVE_SPLIT_COST = 0.7


cdef cppclass Solution:
    # The result of one subproblem.
    vector[int32_t] row_classes
    vector[NeighborSums] class_sums
    MemberLists direct_lists


cdef cppclass BCubedScratch:
    SplitScratch split_scratch
    NeighborScratch neighbor_scratch
    vector[Solution] solutions  # Indexed by the split depth of the parent.
    FixedPointSum score_sums[2]
    char cache_line_padding[64]


cdef int count_problem_pairs(
    Problem* problem, Solution* solution, BCubedScratch* scratch, ThreadContext* context
) except -1 nogil:
    """Set solution.class_sums for a subproblem."""
    cdef Py_ssize_t class_index, community_index
    solution.class_sums.resize(problem.class_count)
    cdef NeighborSums* class_sums = solution.class_sums.data()
    for class_index in range(problem.class_count):
        clear_sums(class_sums + class_index)
    if problem.class_count < 2:
        return 0
    plan_problem(problem, &scratch.split_scratch, context)
    if not problem.is_all_direct:
        build_direct_member_lists(problem, &solution.direct_lists, context)
        for community_index in range(problem.community_count):
            add_subproblem_sums(class_sums, False, problem, community_index, scratch, context)
    for class_index in range(problem.class_count):
        add_direct_neighbors(
            class_sums + class_index, problem, class_index, &solution.direct_lists, &scratch.neighbor_scratch, context
        )
    return 0


cdef int add_subproblem_sums(
    NeighborSums* class_sums,
    bint is_atomic,
    Problem* problem,
    int32_t community_index,
    BCubedScratch* scratch,
    ThreadContext* context,
) except -1 nogil:
    """Solve the subproblem of community, and add to each of its rows the terms of the nodes of all other rows."""
    cdef const int32_t* members = problem.members.data() + problem.member_indptr[community_index]
    cdef Py_ssize_t k, member_count = get_member_count(problem, community_index)
    cdef Problem* subproblem = get_subproblem(problem, &scratch.split_scratch)
    cdef Solution* solution = &scratch.solutions[get_split_depth(&problem.factors)]
    solution.row_classes.resize(member_count)
    if not build_subproblem(
        problem, community_index, &scratch.split_scratch, NULL, solution.row_classes.data(), context
    ):
        return 0
    count_problem_pairs(subproblem, solution, scratch, context)

    cdef uint64_t weight, same_class_node_count, node_count = 0
    for k in range(member_count):
        node_count += problem.weights[members[k]] * (not problem.is_direct[members[k]])
    cdef NeighborSums row_sums, base_term
    clear_sums(&base_term)
    add_terms(&base_term, &subproblem.factors, 0, 0, 1, &scratch.neighbor_scratch)
    cdef Py_ssize_t class_index, degree_x, degree_y, row_index = 0
    for k in range(member_count):
        if problem.is_direct[members[k]]:
            continue
        class_index, weight, same_class_node_count = solution.row_classes[row_index], problem.weights[members[k]], 0
        row_index += 1
        if class_index == NO_CLASS:
            clear_sums(&row_sums)
        else:
            row_sums, same_class_node_count = solution.class_sums[class_index], subproblem.weights[class_index] - weight
        if same_class_node_count:
            degree_y = count_communities_y(subproblem, class_index)
            degree_x = get_degree(subproblem, class_index) - degree_y
            add_terms(
                &row_sums, &subproblem.factors, degree_x, degree_y, same_class_node_count, &scratch.neighbor_scratch
            )
        add_multiple(&row_sums, &base_term, node_count - weight - same_class_node_count)
        if is_atomic:
            add_atomically(class_sums + members[k], &row_sums)
        else:
            add_multiple(class_sums + members[k], &row_sums, 1)
        check_interrupt(context, WORD_COUNT)
    return 0


cdef inline void add_atomically(NeighborSums* sums, const NeighborSums* term) noexcept nogil:
    cdef int k
    for k in range(WORD_COUNT):
        if term.words[k]:
            (<atomic[uint64_t]*>sums.words)[k].fetch_add(term.words[k])


@cython.final
cdef class BCubedJob(Job):
    """Plans the root problem on construction, and solves it in compute_sums."""

    cdef Problem root_problem
    cdef MemberLists direct_lists
    cdef NeighborSums* class_sums  # The contributions of the subproblems, or NULL if has_split is false.
    cdef vector[BCubedScratch] thread_scratch
    cdef readonly bint has_split, has_masks

    def __init__(self, IncidenceMatrix x not None, IncidenceMatrix y not None, int workers):
        """At least one of x and y must have a community."""
        cdef Problem* problem = &self.root_problem
        cdef ThreadContext context = create_serial_context()
        cdef double cost
        build_root_problem(problem, x, y, workers)
        self.allocate_scratch(1)
        with nogil:
            cost = plan_problem(problem, &self.thread_scratch[0].split_scratch, &context) / RELATIVE_SPLIT_COST
            if not problem.is_all_direct:
                build_direct_member_lists(problem, &self.direct_lists, &context)
        self.has_split, self.has_masks = not problem.is_all_direct, problem.mask_word_count > 0
        if self.has_split:
            self.class_sums = <NeighborSums*>self.allocate_zeros(problem.class_count * sizeof(NeighborSums))
        self.thread_count = min(get_thread_count(cost, workers), <int>MAX_THREAD_COUNT)
        self.task_count = 8 * self.get_uneven_task_count() if cost > 1e6 else self.thread_count
        self.phase_count = PHASE_COUNT if self.has_split else 1
        self.allocate_scratch(self.thread_count)

    cdef int allocate_scratch(self, Py_ssize_t thread_count) except -1:
        cdef Py_ssize_t thread_index
        cdef BCubedScratch* scratch
        self.thread_scratch.resize(thread_count)
        for thread_index in range(thread_count):
            scratch = &self.thread_scratch[thread_index]
            initialize_split_scratch(&scratch.split_scratch, RELATIVE_SPLIT_COST)
            scratch.solutions.resize(MAX_SPLIT_DEPTH + 1)
            scratch.score_sums[0] = scratch.score_sums[1] = FixedPointSum(0, 0)
        return 0

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef Problem* problem = &self.root_problem
        cdef BCubedScratch* scratch = &self.thread_scratch[context.thread_index]
        cdef Py_ssize_t class_index, community_index = task_index
        if self.has_split and self.phase == SPLIT_PHASE:
            while community_index < problem.community_count:
                add_subproblem_sums(self.class_sums, self.thread_count > 1, problem, community_index, scratch, context)
                community_index += self.task_count
            return 0
        cdef Py_ssize_t end_class = get_chunk_start(problem.class_count, task_index + 1, self.task_count)
        for class_index in range(get_chunk_start(problem.class_count, task_index, self.task_count), end_class):
            self.score_class(class_index, scratch, context)
        return 0

    cdef int score_class(self, int32_t class_index, BCubedScratch* scratch, ThreadContext* context) except -1 nogil:
        """Add the recall and the precision of the nodes of class_index to scratch.score_sums."""
        cdef Problem* problem = &self.root_problem
        cdef Py_ssize_t side_index, degree_y = count_communities_y(problem, class_index)
        cdef NeighborSums sums
        clear_sums(&sums)
        if self.has_split:
            sums = self.class_sums[class_index]
        add_direct_neighbors(&sums, problem, class_index, &self.direct_lists, &scratch.neighbor_scratch, context)
        add_neighbors(&sums, get_degree(problem, class_index) - degree_y, degree_y, problem.weights[class_index])
        for side_index in range(2):
            add_term(
                &scratch.score_sums[side_index], problem.weights[class_index] * compute_mean_ratio(&sums, side_index)
            )
        return check_interrupt(context, get_degree(problem, class_index))

    def compute_sums(self):
        """Run the job, and return the sums of recall and of precision over all nodes."""
        cdef Py_ssize_t thread_index, side_index
        self.run_phases()
        cdef FixedPointSum* score_sums = self.thread_scratch[0].score_sums
        for thread_index in range(1, self.thread_count):
            for side_index in range(2):
                add_partial_sum(&score_sums[side_index], self.thread_scratch[thread_index].score_sums[side_index])
        return convert_to_double(score_sums[0]), convert_to_double(score_sums[1])
