"""Maximum-weight bipartite matching (sparse linear assignment) by shortest augmenting paths.

The dual variables are a price per column, which is 0 while the column is unmatched, and a profit per row. They satisfy
profit + price >= weight for every edge, with equality for matched edges. An augmenting path starts at an unmatched root
row, and ends at an unmatched column or by unmatching a row. Dijkstra's algorithm finds the shortest such path under the
reduced costs profit + price - weight, in a time that depends only on the visited edges.
"""

cimport cython
from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libcpp.algorithm cimport partial_sort
from libcpp.deque cimport deque
from libcpp.queue cimport priority_queue
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from ..core.bitmap cimport prefetch
from ..core.parallel cimport Job, ThreadContext, check_interrupt

import numpy as np

cdef enum:
    NO_INDEX = -1
    CACHED_EDGE_COUNT = 24  # A search usually needs only this many of the most profitable edges of a high-degree row.
    MIN_CACHED_ROW_DEGREE = 8 * CACHED_EDGE_COUNT
    PREFETCH_DISTANCE = 4  # The unit is elements of settled_columns.


cdef struct ColumnState:
    int64_t price
    int64_t distance  # The length of the shortest known path from the root in the current search.
    int32_t matched_row
    int32_t predecessor  # The previous column on that path, or NO_INDEX if the edge starts at the root.


cdef struct EdgeCache:
    int32_t[CACHED_EDGE_COUNT] indices
    int64_t[CACHED_EDGE_COUNT] weights
    int64_t max_uncached_profit  # Prices never decrease, so this remains an upper bound for the uncached edges.


@cython.final
cdef class AssignmentSolver(Job):
    cdef const int64_t* indptr
    cdef const int32_t* indices
    cdef const int64_t* weights
    cdef Py_ssize_t row_count
    cdef ColumnState* column_states
    cdef int64_t* row_profits
    cdef EdgeCache** edge_caches  # Indexed by row. An element is NULL until build_edge_cache sets it.
    cdef deque[EdgeCache] edge_cache_storage
    cdef vector[pair[int64_t, int64_t]] ranked_edges  # The (-profit, edge index) pairs of build_edge_cache.
    cdef vector[int32_t] visited_columns  # The columns with a finite distance.
    # The columns with a final distance. This is a FIFO queue, so ties are searched in breadth-first order.
    cdef vector[int32_t] settled_columns
    # Each element is (-distance, column), or (-lower bound, ~column) for the uncached edges of the column's row.
    cdef priority_queue[pair[int64_t, int32_t]] heap
    cdef int64_t shortest_path_length  # The length of the shortest known augmenting path.
    cdef int32_t end_column  # The last column of that path, or NO_INDEX if the root remains unmatched.

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef Py_ssize_t row_index
        cdef vector[int32_t] deferred_rows
        for row_index in range(self.row_count):  # A greedy first pass reduces the number of long searches.
            if not self.assign_row_greedily(row_index):
                deferred_rows.push_back(row_index)
            check_interrupt(context, self.indptr[row_index + 1] - self.indptr[row_index])
        for row_index in deferred_rows:
            if not self.assign_row_greedily(row_index):
                self.compute_shortest_path(row_index, context)
                self.augment_matching(row_index)
        return 0

    cdef bint assign_row_greedily(self, int32_t row_index) noexcept nogil:
        """Set the profit of row, and match row if an unmatched column attains that profit.

        Return whether row needs no search, which is also the case if its profit is 0.
        """
        cdef int64_t edge_index, profit, max_profit = 0
        cdef int32_t best_column = NO_INDEX
        cdef const ColumnState* state
        for edge_index in range(self.indptr[row_index], self.indptr[row_index + 1]):
            state = self.column_states + self.indices[edge_index]
            profit = self.weights[edge_index] - state.price
            if profit > max_profit or (
                profit == max_profit and best_column == NO_INDEX and state.matched_row == NO_INDEX
            ):
                max_profit = profit
                best_column = self.indices[edge_index] if state.matched_row == NO_INDEX else NO_INDEX
        self.row_profits[row_index] = max_profit
        if best_column != NO_INDEX:
            self.column_states[best_column].matched_row = row_index
        return best_column != NO_INDEX or max_profit == 0

    cdef int compute_shortest_path(self, int32_t root_row, ThreadContext* context) except -1 nogil:
        """Run Dijkstra's algorithm from root_row, and set shortest_path_length and end_column."""
        cdef Py_ssize_t queue_index = 0
        cdef int32_t column_index, row_index
        cdef int64_t distance
        self.shortest_path_length, self.end_column = self.row_profits[root_row], NO_INDEX
        self.relax_row(root_row, NO_INDEX, 0, 0)
        while queue_index < <Py_ssize_t>self.settled_columns.size() or self.settle_next_columns(context):
            if queue_index + 2 * PREFETCH_DISTANCE < <Py_ssize_t>self.settled_columns.size():
                self.prefetch_rows(queue_index)
            column_index = self.settled_columns[queue_index]
            row_index = self.column_states[column_index].matched_row
            distance = self.column_states[column_index].distance
            if distance >= self.shortest_path_length:
                break
            if distance + self.row_profits[row_index] < self.shortest_path_length:
                self.shortest_path_length, self.end_column = distance + self.row_profits[row_index], column_index
            self.expand_row(row_index, column_index, distance)
            check_interrupt(context, 1 + self.indptr[row_index + 1] - self.indptr[row_index])
            queue_index += 1
        return 0

    cdef inline void prefetch_rows(self, Py_ssize_t queue_index) noexcept nogil:
        """Prefetch in two stages, because the address of a row's edges depends on its element of indptr."""
        cdef int32_t near_row_index = self.column_states[
            self.settled_columns[queue_index + PREFETCH_DISTANCE]
        ].matched_row
        cdef int32_t far_row_index = self.column_states[
            self.settled_columns[queue_index + 2 * PREFETCH_DISTANCE]
        ].matched_row
        prefetch(self.indptr + far_row_index)
        prefetch(self.row_profits + far_row_index)
        prefetch(self.indices + self.indptr[near_row_index])
        prefetch(self.weights + self.indptr[near_row_index])

    cdef bint settle_next_columns(self, ThreadContext* context) except -1 nogil:
        """Pop heap until settled_columns grows or no shorter path is possible, and return whether it grew."""
        cdef size_t initial_settled_count = self.settled_columns.size()
        cdef int64_t distance
        cdef int32_t column_index, row_index
        while (
            self.settled_columns.size() == initial_settled_count
            and not self.heap.empty()
            and -self.heap.top().first < self.shortest_path_length
        ):
            distance, column_index = -self.heap.top().first, self.heap.top().second
            self.heap.pop()
            if column_index < 0:
                row_index = self.column_states[~column_index].matched_row
                self.relax_row(row_index, ~column_index, self.column_states[~column_index].distance, distance)
                self.build_edge_cache(row_index)
                check_interrupt(context, self.indptr[row_index + 1] - self.indptr[row_index])
            elif distance == self.column_states[column_index].distance:
                self.settled_columns.push_back(column_index)
        return self.settled_columns.size() > initial_settled_count

    cdef int expand_row(self, int32_t row_index, int32_t matched_column, int64_t distance) except -1 nogil:
        """Relax the edges of row. The uncached edges of a high-degree row are deferred to heap with a lower bound."""
        if self.indptr[row_index + 1] - self.indptr[row_index] < MIN_CACHED_ROW_DEGREE:
            return self.relax_row(row_index, matched_column, distance, distance)
        cdef const EdgeCache* cache = self.edge_caches[row_index]
        cdef int64_t profit = self.row_profits[row_index], min_uncached_distance = distance
        if cache != NULL:
            self.relax_edges(
                cache.indices, cache.weights, CACHED_EDGE_COUNT, matched_column, distance + profit, distance
            )
            min_uncached_distance += max(profit - cache.max_uncached_profit, 0)
        self.heap.push(pair[int64_t, int32_t](-min_uncached_distance, ~matched_column))
        return 0

    cdef int build_edge_cache(self, int32_t row_index) except -1 nogil:
        """Cache the CACHED_EDGE_COUNT edges of row that are most profitable at the current prices."""
        cdef int64_t edge_index
        cdef Py_ssize_t k
        self.ranked_edges.resize(self.indptr[row_index + 1] - self.indptr[row_index])
        for k in range(self.indptr[row_index + 1] - self.indptr[row_index]):
            edge_index = self.indptr[row_index] + k
            self.ranked_edges[k].first = self.column_states[self.indices[edge_index]].price - self.weights[edge_index]
            self.ranked_edges[k].second = edge_index
        partial_sort(
            self.ranked_edges.begin(), self.ranked_edges.begin() + CACHED_EDGE_COUNT + 1, self.ranked_edges.end()
        )
        if self.edge_caches[row_index] == NULL:
            self.edge_cache_storage.resize(self.edge_cache_storage.size() + 1)
            self.edge_caches[row_index] = &self.edge_cache_storage.back()
        cdef EdgeCache* cache = self.edge_caches[row_index]
        for k in range(CACHED_EDGE_COUNT):
            edge_index = self.ranked_edges[k].second
            cache.indices[k], cache.weights[k] = self.indices[edge_index], self.weights[edge_index]
        cache.max_uncached_profit = -self.ranked_edges[CACHED_EDGE_COUNT].first
        return 0

    cdef inline int relax_row(
        self, int32_t row_index, int32_t predecessor, int64_t distance, int64_t settled_distance
    ) except -1 nogil:
        cdef int64_t row_start = self.indptr[row_index], edge_count = self.indptr[row_index + 1] - row_start
        cdef int64_t base_distance = distance + self.row_profits[row_index]
        return self.relax_edges(
            self.indices + row_start, self.weights + row_start, edge_count, predecessor, base_distance, settled_distance
        )

    cdef int relax_edges(
        self, const int32_t* indices, const int64_t* weights, int64_t edge_count, int32_t predecessor,
        int64_t base_distance, int64_t settled_distance,
    ) except -1 nogil:
        """Relax edge_count edges of the row that is matched to the column predecessor.

        base_distance is the distance of predecessor plus the profit of the row. No unsettled column has a distance
        below settled_distance, so a column at that distance bypasses heap.
        """
        cdef int64_t k, distance, shortest_path_length = self.shortest_path_length
        cdef ColumnState* column_states = self.column_states
        cdef ColumnState* state
        for k in range(edge_count):
            state = column_states + indices[k]
            distance = base_distance + state.price - weights[k]
            if distance >= min(state.distance, shortest_path_length):
                continue
            state.predecessor = predecessor
            if state.matched_row == NO_INDEX:
                self.shortest_path_length = shortest_path_length = distance
                self.end_column = indices[k]
                continue
            if state.distance == INT64_MAX:
                self.visited_columns.push_back(indices[k])
            state.distance = distance
            if distance == settled_distance:
                self.settled_columns.push_back(indices[k])
            else:
                self.heap.push(pair[int64_t, int32_t](-distance, indices[k]))
        return 0

    cdef void augment_matching(self, int32_t root_row) noexcept nogil:
        """Update the dual variables so that the shortest path is tight, augment along it, and reset the search."""
        cdef int32_t column_index, predecessor
        cdef ColumnState* state
        for column_index in self.visited_columns:
            state = self.column_states + column_index
            if state.distance < self.shortest_path_length:
                state.price += self.shortest_path_length - state.distance
                self.row_profits[state.matched_row] -= self.shortest_path_length - state.distance
            state.distance = INT64_MAX
        self.row_profits[root_row] -= self.shortest_path_length
        column_index = self.end_column
        while column_index != NO_INDEX:
            state = self.column_states + column_index
            predecessor = state.predecessor
            state.matched_row = root_row if predecessor == NO_INDEX else self.column_states[predecessor].matched_row
            column_index = predecessor
        self.visited_columns.clear()
        self.settled_columns.clear()
        self.heap = priority_queue[pair[int64_t, int32_t]]()


def solve_assignment(
    const int64_t[::1] indptr not None, const int32_t[::1] indices not None, const int64_t[::1] weights not None,
    Py_ssize_t column_count,
):
    """Return the weight of each column's edge in a maximum-weight matching, or 0 for an unmatched column.

    indptr, indices and weights define a CSR matrix with column_count columns. All weights must be positive.
    """
    cdef AssignmentSolver solver = AssignmentSolver.__new__(AssignmentSolver)
    cdef Py_ssize_t column_index
    cdef int32_t row_index
    matched_weights = np.zeros(column_count, np.int64)
    if not indices.shape[0]:
        return matched_weights
    solver.indptr, solver.indices, solver.weights = &indptr[0], &indices[0], &weights[0]
    solver.row_count = indptr.shape[0] - 1
    solver.row_profits = <int64_t*>solver.allocate(solver.row_count * sizeof(int64_t))
    solver.edge_caches = <EdgeCache**>solver.allocate_zeros(solver.row_count * sizeof(EdgeCache*))
    solver.column_states = <ColumnState*>solver.allocate(column_count * sizeof(ColumnState))
    for column_index in range(column_count):
        solver.column_states[column_index] = ColumnState(0, INT64_MAX, NO_INDEX, NO_INDEX)
    solver.run_phases()
    cdef int64_t[::1] matched_weight_view = matched_weights
    for column_index in range(column_count):
        row_index = solver.column_states[column_index].matched_row
        if row_index != NO_INDEX:
            matched_weight_view[column_index] = solver.column_states[column_index].price + solver.row_profits[row_index]
    return matched_weights
