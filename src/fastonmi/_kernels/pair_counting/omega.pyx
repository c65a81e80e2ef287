"""Computes the histograms of the shared counts of all node pairs by divide and conquer, without enumerating pairs.

A problem is either counted directly or split into one subproblem per community. docs/design.md derives the recurrence.
"""

cimport cython
from libc.stdint cimport int32_t, uint64_t
from libcpp.vector cimport vector

from ..core.csr cimport Csr, get_row_size
from ..core.incidence cimport IncidenceMatrix
from ..core.memory cimport Arena, convert_to_array
from ..core.parallel cimport Job, ThreadContext, create_serial_context, get_chunk_start, get_thread_count
from .direct_count cimport DirectCountScratch, count_direct_pairs
from .histogram cimport MAX_SPLIT_DEPTH, CommonFactors, PairHistogram
from .splitting cimport SplitScratch, build_subproblem, get_subproblem, initialize_split_scratch, plan_problem
from .subproblem cimport Problem, RowSelection, build_joint_inverted_index, build_problem, select_all_nodes

from math import comb
from typing import NamedTuple

import numpy as np

cdef enum:
    MAX_THREAD_COUNT = 16  # This limits memory use, since each thread may need a packed count per class.

cdef vector[uint64_t] SIGNED_BINOMIALS = [
    (-comb(n, k) if (n + k) % 2 else comb(n, k)) % 2**64
    for n in range(MAX_SPLIT_DEPTH + 1)
    for k in range(MAX_SPLIT_DEPTH + 1)
]


class PairCounts(NamedTuple):
    histogram_x: object  # Entry t is the number of node pairs that share t + 1 communities of x.
    histogram_y: object
    disagreement_count: object  # The number of node pairs whose shared counts in x and y differ.


cdef cppclass OmegaScratch:
    PairHistogram histogram
    SplitScratch split_scratch
    DirectCountScratch direct_scratch
    char cache_line_padding[64]


cdef int count_problem_pairs(
    Problem* problem, Py_ssize_t task_index, Py_ssize_t task_count, OmegaScratch* scratch, ThreadContext* context
) except -1 nogil:
    """Execute the plan of problem for one chunk of classes, and for every task_count-th community from task_index."""
    cdef Py_ssize_t start_class = get_chunk_start(problem.class_count, task_index, task_count)
    cdef Py_ssize_t end_class = get_chunk_start(problem.class_count, task_index + 1, task_count)
    cdef Py_ssize_t community_index = task_index
    cdef Problem* subproblem = get_subproblem(problem, &scratch.split_scratch)
    count_direct_pairs(problem, start_class, end_class, &scratch.direct_scratch, &scratch.histogram, context)
    while community_index < problem.community_count and not problem.is_all_direct:
        if (
            build_subproblem(problem, community_index, &scratch.split_scratch, &scratch.histogram, NULL, context)
            and subproblem.class_count > 1
        ):
            plan_problem(subproblem, &scratch.split_scratch, context)
            count_problem_pairs(subproblem, 0, 1, scratch, context)
        community_index += task_count
    return 0


@cython.final
cdef class PairCounter(Job):
    """Plans the root problem on construction, and solves it in count_pairs."""

    cdef Problem root_problem
    cdef vector[OmegaScratch] thread_scratch
    cdef Py_ssize_t node_count, max_degree
    cdef readonly bint has_split, has_masks

    def __init__(self, IncidenceMatrix x not None, IncidenceMatrix y not None, int workers):
        cdef Arena arena = Arena()
        cdef char* sides
        cdef Csr inverted_index = build_joint_inverted_index(x, y, &sides, workers)
        cdef int32_t* node_indices = <int32_t*>arena.allocate(inverted_index.row_count * sizeof(int32_t))
        cdef Py_ssize_t k
        cdef ThreadContext context = create_serial_context()
        cdef double cost = 0
        self.node_count = inverted_index.row_count
        for k in range(inverted_index.row_count):
            node_indices[k] = k
            self.max_degree = max(self.max_degree, get_row_size(inverted_index.indptr, k))
        self.allocate_scratch(1)
        self.root_problem.factors = CommonFactors([0, 0], [0, 0])
        self.task_count = 0
        cdef OmegaScratch* scratch = &self.thread_scratch[0]
        cdef RowSelection rows = select_all_nodes(inverted_index, sides, node_indices)
        with nogil:
            build_problem(&self.root_problem, rows, &scratch.split_scratch.build_scratch, &scratch.histogram, &context)
        inverted_index = arena = None  # Freeing these before planning reduces the peak memory use.
        if self.root_problem.class_count > 1:
            with nogil:
                cost = plan_problem(&self.root_problem, &scratch.split_scratch, &context)
            self.thread_count = min(get_thread_count(cost, workers), <int>MAX_THREAD_COUNT)
            self.task_count = 8 * self.get_uneven_task_count() if cost > 1e6 else self.thread_count
            self.has_split = not self.root_problem.is_all_direct
            self.has_masks = self.root_problem.mask_word_count > 0
            self.allocate_scratch(self.thread_count)

    cdef int allocate_scratch(self, Py_ssize_t thread_count) except -1:
        """Extend thread_scratch to thread_count entries. This invalidates pointers to existing entries."""
        cdef Py_ssize_t thread_index, side_index, initialized_count = self.thread_scratch.size()
        # The 8 extra entries fill one cache line, which prevents false sharing.
        cdef Py_ssize_t byte_count = (self.max_degree + 1 + 8) * sizeof(uint64_t)
        cdef OmegaScratch* scratch
        self.thread_scratch.resize(thread_count)
        for thread_index in range(initialized_count, thread_count):
            scratch = &self.thread_scratch[thread_index]
            initialize_split_scratch(&scratch.split_scratch, 1)
            scratch.histogram.signed_binomials = SIGNED_BINOMIALS.data()
            for side_index in range(2):
                scratch.histogram.pair_counts[side_index] = <uint64_t*>self.allocate_zeros(byte_count)
        return 0

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef OmegaScratch* scratch = &self.thread_scratch[context.thread_index]
        return count_problem_pairs(&self.root_problem, task_index, self.task_count, scratch, context)

    def count_pairs(self):
        """Run the job, and return the PairCounts summed over all threads."""
        cdef Py_ssize_t thread_index, side_index
        cdef uint64_t agreement_count = 0
        cdef PairHistogram* histogram
        self.run_phases()
        pair_counts = np.zeros((2, self.max_degree + 1), np.uint64)
        for thread_index in range(self.thread_count):
            histogram = &self.thread_scratch[thread_index].histogram
            agreement_count += histogram.agreement_count
            for side_index in range(2):
                pair_counts[side_index] += convert_to_array(
                    histogram.pair_counts[side_index], self.max_degree + 1, np.uint64
                )
        return PairCounts(*pair_counts[:, 1:].tolist(), comb(self.node_count, 2) - <object>agreement_count)
