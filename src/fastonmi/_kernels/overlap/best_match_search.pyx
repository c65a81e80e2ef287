"""Finds best matches one row at a time, without counting every overlap."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..core.bitmap cimport clear_bitmap, get_word_count, prefetch, set_bits
from ..core.csr cimport Csr, get_row_size
from ..core.parallel cimport ThreadContext, check_interrupt
from ..core.tuning cimport tuning
from ..reducers.base cimport SparseAccumulator
from ..reducers.best_match cimport BestMatchReducer, get_row_matches
from .base cimport OverlapCounter, hash_members
from .branch_and_bound cimport search_with_branch_and_bound
from .inverted_index cimport InvertedIndexCounter, accumulate_postings
from .max_score cimport scan_with_max_score
from .row_search cimport MAX_COUNT_VALUE, MAX_SEARCHED_ROW_SIZE, RowSearch, count_exact_overlap, update_match
from .size_sorted_index cimport SizeSortedIndex, get_size

cdef enum:
    SEARCH_ROWS_PHASE, COLLECT_MATCHES_PHASE, SEARCH_COLUMNS_PHASE, PHASE_COUNT

cdef enum:
    BUDGET_PER_POSTING = 2  # After this many steps per posting of the row, a scan replaces branch and bound.
    MAX_RANK_SORTED_COUNT = 32
    DEGREE_BUCKET_COUNT = 4 * 32


cdef inline bint is_one_sided(BestMatchReducer reducer) noexcept:
    return reducer.is_side_optional[0] or reducer.is_side_optional[1]


cdef double estimate_search_cost(Reducer reducer, IncidenceMatrix rows, IncidenceMatrix columns) except -1:
    """Return the cost in nanoseconds. The search skips the postings of hubs, so it assumes uniform degrees."""
    if not isinstance(reducer, BestMatchReducer):
        return INFINITY
    cdef double node_count = max(rows.covered_node_count, columns.covered_node_count, 1)
    cdef double posting_count = <double>rows.membership_count * columns.membership_count / node_count
    cdef double membership_count = rows.membership_count + columns.membership_count
    cdef double community_count = rows.community_count + columns.community_count
    if is_one_sided(reducer):
        return 9 * membership_count + 70 * community_count + 1.5 * posting_count
    return 30 * membership_count + 200 * community_count + 1.5 * posting_count


cdef inline int get_degree_bucket(int32_t degree) noexcept nogil:
    """Return about 4 * log2(degree + 1), from the bits of its floating-point value."""
    cdef float value = degree + 1.0
    cdef uint32_t bits
    memcpy(&bits, &value, sizeof(bits))
    return (bits >> 21) - 4 * 127


cdef inline void order_members(RowSearch* search, const int32_t* members, Csr posting_lists) noexcept nogil:
    """Set search.nodes to the members that are in a column, by increasing degree.

    Any order is correct, so the order of a long row is approximate.
    """
    cdef const int32_t* indptr = posting_lists.indptr
    cdef const int32_t* postings
    cdef int32_t* keys = search.sort_keys
    cdef int32_t* sorted_members = search.member_buffer
    cdef int32_t[DEGREE_BUCKET_COUNT + 1] bucket_offsets
    cdef int32_t degree, key, position, sentinel_node = posting_lists.row_count
    cdef Py_ssize_t j, k, row_size = search.row_size, node_count = 0, posting_count = 0
    for k in range(row_size):
        prefetch(indptr + min(members[k + 64], sentinel_node))
        postings = posting_lists.indices + indptr[min(members[k + 16], sentinel_node)]
        prefetch(postings)
        prefetch(postings + 16)
        prefetch(postings + 32)
        keys[k] = degree = get_row_size(indptr, min(members[k], sentinel_node))
        node_count += degree > 0
        posting_count += degree
    search.nodes = sorted_members + row_size - node_count
    search.node_count, search.posting_count = node_count, posting_count
    if row_size <= MAX_RANK_SORTED_COUNT:
        for k in range(row_size):
            keys[k] = min(keys[k], 1 << 25) * MAX_RANK_SORTED_COUNT + k
        for k in range(row_size):
            key, position = keys[k], 0
            for j in range(row_size):
                position += keys[j] < key
            keys[row_size + k] = position
        for k in range(row_size):
            sorted_members[keys[row_size + k]] = members[k]
        return
    memset(bucket_offsets, 0, sizeof(bucket_offsets))
    for k in range(row_size):
        keys[k] = get_degree_bucket(keys[k])
        bucket_offsets[keys[k] + 1] += 1
    for k in range(DEGREE_BUCKET_COUNT):
        bucket_offsets[k + 1] += bucket_offsets[k]
    for k in range(row_size):
        sorted_members[bucket_offsets[keys[k]]] = members[k]
        bucket_offsets[keys[k]] += 1


@cython.final
cdef class BestMatchSearch(InvertedIndexCounter):
    """A search finds the best match of its row only, so the last phase exchanges the rows and the columns."""

    cdef BestMatchReducer match_reducer
    cdef Csr column_members
    cdef SizeSortedIndex index
    cdef int workers
    cdef bint is_after_join
    cdef Py_ssize_t max_searched_size
    cdef RowSearch* searches  # One per thread.

    def __init__(self, OverlapCounter join=None):
        """If `join` is given, it runs first, and only the communities without a similar match are searched."""
        self.prerequisite, self.is_after_join = join, join is not None

    cdef int prepare_buffers(self, int workers) except -1:
        cdef BestMatchReducer reducer = self.reducer
        self.match_reducer, self.phase_count, self.workers = reducer, PHASE_COUNT, workers
        self.row_members, self.column_members = self.rows.get_members(workers), self.columns.get_members(workers)
        if not self.is_after_join and is_one_sided(reducer):
            reducer.is_side_skipped, self.phase_count = reducer.is_side_optional, SEARCH_ROWS_PHASE + 1
            if reducer.is_side_skipped[reducer.is_transposed]:
                self.transpose_sides()
        cdef Py_ssize_t max_size = max(self.rows.max_community_size, self.columns.max_community_size)
        cdef Py_ssize_t rank_bound = max(self.rows.community_count, self.columns.community_count)
        self.max_searched_size = min(max_size, reducer.max_small_size, <Py_ssize_t>MAX_SEARCHED_ROW_SIZE)
        self.searches = <RowSearch*>self.allocate_zeros(self.thread_count * sizeof(RowSearch))
        cdef int thread_index
        for thread_index in range(self.thread_count):
            self.allocate_search(self.searches + thread_index, rank_bound)
        return self.allocate_scratch(rank_bound if max_size > self.max_searched_size else 0)

    cdef int allocate_search(self, RowSearch* search, Py_ssize_t rank_bound) except -1:
        cdef Py_ssize_t node_count = max(self.rows.node_index_bound, self.columns.node_index_bound)
        search.row_bitmap = <uint64_t*>self.allocate_zeros(get_word_count(node_count) * sizeof(uint64_t))
        search.member_buffer = <int32_t*>self.allocate(self.max_searched_size * sizeof(int32_t))
        search.sort_keys = <int32_t*>self.allocate(2 * self.max_searched_size * sizeof(int32_t))
        search.rank_cutoffs = <int32_t*>self.allocate(self.max_searched_size * sizeof(int32_t))
        search.rank_bitmap = <uint64_t*>self.allocate_zeros(get_word_count(rank_bound) * sizeof(uint64_t))
        search.scanned_ranks = <int32_t*>self.allocate(get_word_count(rank_bound) * sizeof(int32_t))
        search.candidate_ranks = <int32_t*>self.allocate((2 * rank_bound + 1) * sizeof(int32_t))
        search.counts = <uint16_t*>self.allocate(rank_bound * sizeof(uint16_t))
        search.rank_bound, search.count_offset = rank_bound, MAX_COUNT_VALUE + 1  # The first search clears the counts.
        return 0

    cdef int transpose_sides(self) except -1:
        self.match_reducer.is_transposed = not self.match_reducer.is_transposed
        self.row_members, self.column_members = self.column_members, self.row_members
        return 0

    cdef int begin_phase(self) except -1 nogil:
        cdef Py_ssize_t row
        with gil:
            self.index = None  # Free the previous index before the next one is allocated.
            if self.phase == COLLECT_MATCHES_PHASE:
                self.task_count = self.thread_count
                return 0
            if self.phase == SEARCH_COLUMNS_PHASE:
                self.transpose_sides()
            self.task_count = 0
            for row in range(self.row_members.row_count):
                if self.is_search_needed(row):
                    self.index = SizeSortedIndex(self.column_members, not self.is_after_join, self.workers)
                    self.task_count = self.get_uneven_task_count()
                    break
        return 0

    cdef inline bint is_search_needed(self, Py_ssize_t row) noexcept nogil:
        if not self.is_after_join or get_row_size(self.row_members.indptr, row) > self.match_reducer.max_small_size:
            return True
        return get_row_matches(self.match_reducer)[row].gain < self.match_reducer.similarity_threshold

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef Py_ssize_t row
        if self.phase == COLLECT_MATCHES_PHASE:
            self.match_reducer.collect_thread_matches(task_index, self.task_count)
            return 0
        for row in range(self.get_first_row(task_index), self.get_first_row(task_index + 1)):
            if not self.is_search_needed(row):
                continue
            if get_row_size(self.row_members.indptr, row) > self.max_searched_size:
                self.count_row(row, context)
            else:
                self.search_row(row, context)
        self.reducer.flush_candidates(context.thread_index)
        return 0

    cdef inline int search_row(self, Py_ssize_t row, ThreadContext* context) except -1 nogil:
        cdef RowSearch* search = self.searches + context.thread_index
        cdef const int32_t* members = self.row_members.indices + self.row_members.indptr[row]
        cdef double budget
        search.row_size = get_row_size(self.row_members.indptr, row)
        search.match, search.match_rank = get_row_matches(self.match_reducer)[row], -1
        check_interrupt(context, 8 * search.row_size)
        set_bits(search.row_bitmap, members, search.row_size)
        if not (self.index.slot_count and self.match_equal_column(search, row)):
            order_members(search, members, self.index.posting_lists)
            if not scan_with_max_score(search, self.match_reducer, self.index, True, context):
                budget = BUDGET_PER_POSTING * tuning.search_budget_factor * search.posting_count
                if not search_with_branch_and_bound(search, self.match_reducer, self.index, budget, context):
                    scan_with_max_score(search, self.match_reducer, self.index, False, context)
        clear_bitmap(search.row_bitmap, members, search.row_size)
        if search.match_rank >= 0:
            search.match.index = self.index.community_indices[search.match_rank]
            get_row_matches(self.match_reducer)[row] = search.match
        return 0

    cdef inline bint match_equal_column(self, RowSearch* search, Py_ssize_t row) noexcept nogil:
        """Match the first column with the members of `row`, which is optimal, and return whether there is one."""
        cdef int32_t rank = self.index.find_community(hash_members(self.row_members, row))
        if rank < 0 or get_size(self.index, rank) != search.row_size:
            return False
        if count_exact_overlap(search, self.index, rank) != search.row_size:
            return False
        update_match(search, self.match_reducer, self.index, rank, search.row_size)
        return True

    cdef int count_row(self, Py_ssize_t row, ThreadContext* context) except -1 nogil:
        """Pass all overlaps of a row that is too large for a search to the reducer."""
        cdef SparseAccumulator* accumulator = &self.scratch[context.thread_index].accumulator
        cdef const int32_t* indptr = self.index.posting_lists.indptr
        cdef Py_ssize_t j, k, node, row_size = get_row_size(self.row_members.indptr, row)
        cdef uint32_t min_overlap = self.reducer.get_min_overlap(row_size)
        accumulator.candidate_count = 0
        for k in range(self.row_members.indptr[row], self.row_members.indptr[row + 1]):
            node = min(self.row_members.indices[k], self.index.posting_lists.row_count)
            for j in range(indptr[node], indptr[node + 1]):
                accumulate_postings(
                    accumulator, self.index.community_indices + self.index.posting_lists.indices[j], 1, min_overlap
                )
            check_interrupt(context, 1 + get_row_size(indptr, node))
        check_interrupt(context, self.reducer.add_row(row, accumulator, context.thread_index))
        accumulator.count_offset += row_size
        return 0
