"""Tests whether enough nodes of a community, the container, are in communities of the other cover that it contains.

The number of those nodes is the coverage of the container.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from ..core.csr cimport get_row_size, get_task_start_row
from ..core.incidence cimport IncidenceMatrix
from ..core.memory cimport get_buffer_address
from ..core.parallel cimport Job, ThreadContext, check_interrupt, get_thread_count
from ..core.tuning cimport tuning
from .deduplication cimport UniqueCommunities, estimate_hashing_cost
from .prefix_index cimport PrefixIndex, build_prefix_index

import numpy as np

cdef enum:  # The states of a node. Bit 0 denotes membership in the container.
    OUTSIDE = 0
    UNCOVERED = 1
    COVERED = 3

cdef enum:
    MAX_THREAD_COUNT = 8  # This limits memory use, since each thread needs a state per node.
    POSTING_NANOSECONDS = 10  # This includes the test of the candidate.


cdef struct Query:
    int32_t row  # The index of the container.
    int32_t result_index
    int64_t min_coverage


cdef bint is_query_less(const Query& left, const Query& right) noexcept nogil:
    return left.row < right.row or (left.row == right.row and left.min_coverage < right.min_coverage)


@cython.final
cdef class ContainmentJob(Job):
    """Visits the members of each container by ascending rank, and stops once all its queries are decided.

    A contained candidate is found at its shared node of lowest rank, so it cannot cover a member that was visited
    earlier. The coverage is therefore at most its current value plus the number of uncovered members that remain.
    """

    cdef PrefixIndex index
    cdef int32_t* min_overlap_by_size
    cdef vector[Query] queries
    cdef vector[int32_t] query_indptr  # The range of the sorted queries for each container.
    cdef uint8_t* results
    cdef uint8_t* node_states  # For each thread and node.
    cdef int32_t* last_tested_rows  # For each thread and candidate, 1 + the last container for which it was tested.

    def __init__(self, Py_ssize_t max_candidate_size, threshold):
        cdef int64_t size, numerator = threshold.numerator, denominator = threshold.denominator
        self.min_overlap_by_size = <int32_t*>self.allocate((max_candidate_size + 1) * sizeof(int32_t))
        for size in range(1, max_candidate_size + 1):
            self.min_overlap_by_size[size] = (size * numerator - 1) // denominator + 1

    cdef int build_index(self, IncidenceMatrix containers, IncidenceMatrix candidates, int workers) except -1:
        self.index = None  # Freeing the previous index first reduces the peak memory use.
        self.index = build_prefix_index(
            containers.get_members(workers), candidates.get_members(workers), self.min_overlap_by_size, workers
        )
        return 0

    cdef int run_queries(self, int workers) except -1:
        cdef Py_ssize_t k
        with nogil:
            sort(self.queries.begin(), self.queries.end(), is_query_less)
        self.query_indptr.resize(self.index.row_ranks.row_count + 1)
        for k in range(<Py_ssize_t>self.queries.size()):  # Each container has at least one query.
            self.query_indptr[self.queries[k].row + 1] = k + 1
        self.thread_count = min(get_thread_count(20.0 * self.index.row_ranks.nnz, workers), <int>MAX_THREAD_COUNT)
        self.task_count = self.get_uneven_task_count()
        self.node_states = <uint8_t*>self.allocate_thread_zeros(self.index.node_count)
        self.last_tested_rows = <int32_t*>self.allocate_thread_zeros(self.index.candidates.row_count * sizeof(int32_t))
        return self.run_phases()

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef uint8_t* node_states = self.node_states + context.thread_index * self.index.node_count
        cdef Py_ssize_t row, end_row = get_task_start_row(self.index.row_ranks, task_index + 1, self.task_count)
        for row in range(get_task_start_row(self.index.row_ranks, task_index, self.task_count), end_row):
            self.set_member_states(row, node_states, UNCOVERED)
            self.search_container(row, node_states, context)
            self.set_member_states(row, node_states, OUTSIDE)
            check_interrupt(context, get_row_size(self.index.row_ranks.indptr, row))
        return 0

    cdef void set_member_states(self, Py_ssize_t row, uint8_t* node_states, uint8_t state) noexcept nogil:
        cdef const int32_t* ranks = self.index.row_ranks.indices
        cdef const int32_t* nodes_by_rank = self.index.nodes_by_rank
        cdef Py_ssize_t k
        for k in range(self.index.row_ranks.indptr[row], self.index.row_ranks.indptr[row + 1]):
            node_states[nodes_by_rank[ranks[k]]] = state

    cdef int search_container(self, Py_ssize_t row, uint8_t* node_states, ThreadContext* context) except -1 nogil:
        """Set the results of the queries of the container `row`."""
        cdef const int32_t* ranks = self.index.row_ranks.indices + self.index.row_ranks.indptr[row]
        cdef const int32_t* indptr = self.index.candidates.indptr
        cdef int32_t* last_tested_rows = self.last_tested_rows + context.thread_index * self.index.candidates.row_count
        cdef Py_ssize_t container_size = get_row_size(self.index.row_ranks.indptr, row)
        cdef Py_ssize_t k, offset, candidate, size, coverage = 0, max_coverage = container_size
        cdef const Query* query = self.queries.data() + self.query_indptr[row]
        cdef const Query* query_end = self.queries.data() + self.query_indptr[row + 1]
        cdef const int32_t* members
        for k in range(container_size):
            for offset in range(self.index.postings.indptr[ranks[k]], self.index.postings.indptr[ranks[k] + 1]):
                candidate = self.index.postings.indices[offset]
                members, size = self.index.candidates.indices + indptr[candidate], get_row_size(indptr, candidate)
                if self.min_overlap_by_size[size] > container_size - k:
                    break
                if last_tested_rows[candidate] == row + 1:
                    check_interrupt(context, 1)
                    continue
                last_tested_rows[candidate] = row + 1
                check_interrupt(context, size)
                if not has_min_overlap(members, size, self.min_overlap_by_size[size], node_states):
                    continue
                coverage += mark_covered_nodes(members, size, node_states)
                while coverage >= query.min_coverage:
                    self.results[query.result_index] = True
                    query += 1
                    if query == query_end or query.min_coverage > max_coverage:
                        return 0
            max_coverage -= node_states[self.index.nodes_by_rank[ranks[k]]] == UNCOVERED
            if query.min_coverage > max_coverage:
                break
        return 0


cdef inline bint has_min_overlap(
    const int32_t* members, Py_ssize_t size, Py_ssize_t min_overlap, const uint8_t* node_states
) noexcept nogil:
    cdef Py_ssize_t k, overlap = 0
    for k in range(size):
        overlap += node_states[members[k]] & 1
    return overlap >= min_overlap


cdef inline Py_ssize_t mark_covered_nodes(const int32_t* members, Py_ssize_t size, uint8_t* node_states) noexcept nogil:
    """Change each UNCOVERED member to COVERED, and return the number of changes."""
    cdef Py_ssize_t k, change_count = 0
    for k in range(size):
        change_count += node_states[members[k]] == UNCOVERED
        node_states[members[k]] = COVERED * (node_states[members[k]] & 1)
    return change_count


cdef double count_visited_postings(PrefixIndex index) noexcept nogil:
    """Return the number of postings that the search visits if it never stops early."""
    cdef Py_ssize_t k
    cdef int64_t posting_count = 0
    for k in range(index.row_ranks.nnz):
        posting_count += get_row_size(index.postings.indptr, index.row_ranks.indices[k])
    return posting_count


def has_min_coverage(
    IncidenceMatrix container_cover not None,
    const int32_t[::1] container_indices,
    const int64_t[::1] min_coverages,
    IncidenceMatrix candidate_cover not None,
    threshold,
    int workers,
):
    """Return for each k whether the coverage of community container_indices[k] is at least min_coverages[k] > 0.

    A community of candidate_cover is contained if at least the fraction `threshold` of its members is in the container.
    """
    results = np.zeros(container_indices.shape[0], bool)
    cdef ContainmentJob job = ContainmentJob(candidate_cover.max_community_size, threshold)
    cdef vector[int32_t] row_by_container, row_indices
    row_by_container.assign(container_cover.community_count, -1)
    cdef int32_t k, container
    for k in range(container_indices.shape[0]):
        container = container_indices[k]
        if row_by_container[container] < 0:
            row_by_container[container] = row_indices.size()
            row_indices.push_back(container)
        job.queries.push_back(Query(row_by_container[container], k, min_coverages[k]))
    if job.queries.empty():
        return results
    cdef IncidenceMatrix containers = IncidenceMatrix.__new__(IncidenceMatrix)
    containers.set_members(container_cover.get_members(workers).select_rows(row_indices.data(), row_indices.size()))
    job.build_index(containers, candidate_cover, workers)

    cdef UniqueCommunities unique_containers
    cdef IncidenceMatrix unique_candidates
    cdef double hashing_cost = estimate_hashing_cost(containers, candidate_cover)
    if POSTING_NANOSECONDS * count_visited_postings(job.index) > tuning.min_deduplication_cost_ratio * hashing_cost:
        unique_containers = UniqueCommunities(containers, workers)
        unique_candidates = UniqueCommunities(candidate_cover, workers).cover
        if unique_containers.cover is not containers or unique_candidates is not candidate_cover:
            for k in range(container_indices.shape[0]):
                job.queries[k].row = unique_containers.inverse_indices[job.queries[k].row]
            job.build_index(unique_containers.cover, unique_candidates, workers)

    job.results = <uint8_t*>get_buffer_address(results)
    job.run_queries(workers)
    return results
