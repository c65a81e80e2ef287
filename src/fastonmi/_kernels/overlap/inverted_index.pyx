"""Counts overlaps by scanning the posting lists of the members of each row, as in Gustavson's sparse matrix product."""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..core.bitmap cimport prefetch
from ..core.csr cimport CSR_PADDING, get_row_size, get_task_start_row
from ..core.hash_table cimport HashTable, get_slot_bit_count, intern_key
from ..core.memory cimport Arena
from ..core.parallel cimport check_interrupt
from ..reducers.base cimport get_overlap
from .base cimport estimate_members_cost, sample_index

cdef enum:
    # Posting lists up to these lengths are copied at that fixed length, which avoids one mispredicted loop per list.
    SHORT_LIST_LENGTH = 8
    MEDIUM_LIST_LENGTH = 24
    BLOCK_MEMBER_COUNT = 128  # The number of members whose posting lists are buffered before they are counted.
    MAX_CACHED_COLUMN_COUNT = 1 << 19  # The counts of more columns need prefetching.
    MIN_DENSE_POSTINGS_PER_COLUMN = 4  # After this many, the rest of a row is counted without tracking candidates.
    PREFETCH_DISTANCE = CSR_PADDING // 2


cdef double estimate_inverted_index_cost(
    Reducer reducer, IncidenceMatrix rows, IncidenceMatrix columns, double cost_cutoff, int workers
) except -1:
    """Return the cost in nanoseconds, or a lower bound if that already reaches `cost_cutoff`."""
    cdef double cost = estimate_members_cost(rows) + 2.0 * rows.membership_count + 30.0 * rows.community_count
    if columns.get_cached_inverted_index() is None:
        cost += (2.5 if has_overlap(columns) else 1) * columns.membership_count + 0.5 * columns.node_index_bound
    if cost >= cost_cutoff:
        return cost
    cdef double cache_miss_factor = 1 + min(columns.community_count / 3e5, 8)
    cdef double posting_cost = (0.8 + reducer.cost_per_candidate) * cache_miss_factor
    return cost + posting_cost * estimate_posting_count(rows, columns, workers)


cdef inline int32_t sample_member(Csr members, uint64_t seed) noexcept:
    return members.indices[sample_index(seed, members.nnz)]


cdef double estimate_posting_count(IncidenceMatrix x, IncidenceMatrix y, int workers) except -1:
    """Estimate the number of postings that a scan visits: the sum over all nodes of degree in x times degree in y.

    That is the number of pairs of memberships, times the probability that such a pair has one node.
    """
    if not (has_overlap(x) and has_overlap(y)):
        return min(
            INFINITY if has_overlap(x) else y.membership_count, INFINITY if has_overlap(y) else x.membership_count
        )
    cdef Py_ssize_t k, collision_count = 0
    cdef Py_ssize_t sample_count = 1 + <Py_ssize_t>sqrt(min(x.membership_count, y.membership_count))
    cdef Csr members_x = x.get_members(workers), index_y = y.get_cached_inverted_index()
    if index_y is not None:
        for k in range(sample_count):
            collision_count += get_row_size(index_y.indptr, min(sample_member(members_x, k), index_y.row_count))
        return <double>collision_count / sample_count * x.membership_count
    cdef Csr members_y = y.get_members(workers)
    cdef Arena scratch = Arena()
    cdef int slot_bit_count = get_slot_bit_count(2 * sample_count)
    cdef HashTable table = HashTable(NULL, NULL, slot_bit_count, 0)
    table.keys = <int64_t*>scratch.allocate(2 * sample_count * sizeof(int64_t))
    table.slots = <uint32_t*>scratch.allocate_zeros(((1 << slot_bit_count) + 2 * sample_count) * sizeof(uint32_t))
    cdef uint32_t* frequencies = table.slots + (1 << slot_bit_count)
    for k in range(sample_count):
        frequencies[intern_key(&table, sample_member(members_x, k))] += 1
    for k in range(sample_count, 2 * sample_count):
        collision_count += frequencies[intern_key(&table, sample_member(members_y, k))]
    return <double>collision_count / sample_count / sample_count * x.membership_count * y.membership_count


cdef inline Py_ssize_t scan_posting_lists(
    const int32_t* members, Py_ssize_t member_count, Csr inverted_index, CounterScratch* scratch, uint32_t min_overlap
) noexcept nogil:
    """Accumulate the posting lists of up to BLOCK_MEMBER_COUNT members, and return the number of postings."""
    cdef const int32_t* indptr = inverted_index.indptr
    cdef const int32_t* indices = inverted_index.indices
    cdef const int32_t* bounds
    cdef const int32_t* postings
    cdef int32_t* buffer_end = scratch.posting_buffer
    cdef int32_t sentinel_node = inverted_index.row_count  # Its posting list is empty.
    cdef bint should_prefetch_counts = inverted_index.column_count > MAX_CACHED_COLUMN_COUNT
    cdef Py_ssize_t j, k, length, unbuffered_count = 0
    for k in range(member_count):
        prefetch(indptr + min(members[k + 2 * PREFETCH_DISTANCE], sentinel_node))
        postings = indices + indptr[min(members[k + PREFETCH_DISTANCE], sentinel_node)]
        prefetch(postings)
        prefetch(postings + SHORT_LIST_LENGTH - 1)
        if should_prefetch_counts:
            postings = indices + indptr[min(members[k + PREFETCH_DISTANCE // 4], sentinel_node)]
            for j in range(3):
                prefetch(scratch.accumulator.counts + postings[j])
        bounds = indptr + min(members[k], sentinel_node)
        postings, length = indices + bounds[0], bounds[1] - bounds[0]
        memcpy(buffer_end, postings, SHORT_LIST_LENGTH * sizeof(int32_t))
        if length > SHORT_LIST_LENGTH:
            if length > MEDIUM_LIST_LENGTH:
                accumulate_postings(&scratch.accumulator, postings, length, min_overlap)
                unbuffered_count += length
                continue
            memcpy(
                buffer_end + SHORT_LIST_LENGTH,
                postings + SHORT_LIST_LENGTH,
                (MEDIUM_LIST_LENGTH - SHORT_LIST_LENGTH) * sizeof(int32_t),
            )
        buffer_end += length
    accumulate_postings(&scratch.accumulator, scratch.posting_buffer, buffer_end - scratch.posting_buffer, min_overlap)
    return unbuffered_count + (buffer_end - scratch.posting_buffer)


cdef inline Py_ssize_t scan_column_labels(
    const int32_t* members,
    Py_ssize_t member_count,
    const int32_t* labels,
    int32_t sentinel_node,
    CounterScratch* scratch,
    uint32_t min_overlap,
) noexcept nogil:
    """Accumulate the labels of up to BLOCK_MEMBER_COUNT members, and return `member_count`."""
    cdef int32_t* buffer_end = scratch.posting_buffer
    cdef Py_ssize_t k
    cdef int32_t label
    for k in range(member_count):
        prefetch(labels + min(members[k + PREFETCH_DISTANCE], sentinel_node))
        label = labels[min(members[k + PREFETCH_DISTANCE // 4], sentinel_node)]
        prefetch(scratch.accumulator.counts + max(label, 0))
        buffer_end[0] = label = labels[min(members[k], sentinel_node)]
        buffer_end += label >= 0
    accumulate_postings(&scratch.accumulator, scratch.posting_buffer, buffer_end - scratch.posting_buffer, min_overlap)
    return member_count


cdef void clear_stale_counts(SparseAccumulator* accumulator, Py_ssize_t column_count) noexcept nogil:
    """Raise the counts of previous rows to count_offset, which denotes an overlap of 0."""
    cdef uint32_t* counts = accumulator.counts
    cdef uint32_t count_offset = accumulator.count_offset
    cdef Py_ssize_t column
    for column in range(column_count):
        counts[column] = max(counts[column], count_offset)


cdef void collect_candidates(
    SparseAccumulator* accumulator, Py_ssize_t column_count, int32_t min_overlap
) noexcept nogil:
    cdef Py_ssize_t column, candidate_count = 0
    for column in range(column_count):
        accumulator.candidate_columns[candidate_count] = column
        candidate_count += get_overlap(accumulator, column) >= min_overlap
    accumulator.candidate_count = candidate_count


cdef class InvertedIndexCounter(OverlapCounter):
    """If the columns are disjoint, an extra first phase fills `column_labels`, which is cheaper than an index."""

    cdef int prepare_buffers(self, int workers) except -1:
        cdef Py_ssize_t node_count = self.columns.node_index_bound
        self.row_members = self.rows.get_members(workers)
        if should_use_column_labels(self.columns):
            self.column_labels = <int32_t*>self.allocate((node_count + 1) * sizeof(int32_t))
            self.column_labels[node_count], self.phase_count = -1, 2
            if self.columns.covered_node_count < node_count:
                memset(self.column_labels, -1, node_count * sizeof(int32_t))
        else:
            self.inverted_index = self.columns.get_inverted_index(workers)
        return self.allocate_scratch(self.columns.community_count)

    cdef int allocate_scratch(self, Py_ssize_t column_count) except -1:
        cdef Py_ssize_t thread_index
        cdef CounterScratch* scratch
        self.task_count = self.get_uneven_task_count()
        self.scratch = <CounterScratch*>self.allocate_zeros(self.thread_count * sizeof(CounterScratch))
        cdef Py_ssize_t count_stride = column_count + (16 if self.thread_count > 1 else 0)  # Against false sharing.
        cdef uint32_t* counts = <uint32_t*>self.allocate_thread_zeros(count_stride * sizeof(uint32_t))
        for thread_index in range(self.thread_count):
            scratch = self.scratch + thread_index
            scratch.accumulator.counts = counts + thread_index * count_stride
            scratch.accumulator.candidate_columns = <int32_t*>self.allocate((column_count + 1) * sizeof(int32_t))
            scratch.posting_buffer = <int32_t*>self.allocate(BLOCK_MEMBER_COUNT * MEDIUM_LIST_LENGTH * sizeof(int32_t))
        return 0

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef bint is_last_phase = self.phase == self.phase_count - 1
        return self.count_rows(task_index, context) if is_last_phase else self.fill_column_labels(task_index, context)

    cdef int fill_column_labels(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef const int32_t* indptr = self.columns.members.indptr
        cdef const int32_t* members = self.columns.members.indices
        cdef int32_t* labels = self.column_labels
        cdef Py_ssize_t k, column, begin = get_task_start_row(self.columns.members, task_index, self.task_count)
        cdef Py_ssize_t end = get_task_start_row(self.columns.members, task_index + 1, self.task_count)
        for column in range(begin, end):
            for k in range(indptr[column], indptr[column + 1]):
                prefetch(labels + members[k + PREFETCH_DISTANCE // 4])
                labels[members[k]] = column
            check_interrupt(context, get_row_size(indptr, column))
        return 0

    cdef Py_ssize_t get_first_row(self, Py_ssize_t task_index) noexcept nogil:
        return get_task_start_row(self.row_members, task_index, self.task_count)

    cdef int count_rows(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef Py_ssize_t row
        for row in range(self.get_first_row(task_index), self.get_first_row(task_index + 1)):
            self.count_row(row, context)
        self.reducer.flush_candidates(context.thread_index)
        return 0

    cdef int count_row(self, Py_ssize_t row, ThreadContext* context) except -1 nogil:
        cdef CounterScratch* scratch = self.scratch + context.thread_index
        cdef Py_ssize_t begin = self.row_members.indptr[row], end = self.row_members.indptr[row + 1]
        cdef Py_ssize_t block_size, posting_count, row_size = end - begin
        cdef const int32_t* members = self.row_members.indices
        cdef uint32_t min_overlap = self.reducer.get_min_overlap(row_size)
        cdef Py_ssize_t column_count = self.columns.community_count, row_posting_count = 0
        scratch.accumulator.candidate_count = 0
        while begin < end:
            if min_overlap and row_posting_count > MIN_DENSE_POSTINGS_PER_COLUMN * column_count:
                clear_stale_counts(&scratch.accumulator, column_count)
                min_overlap = 0
            block_size = min(BLOCK_MEMBER_COUNT, end - begin)
            if self.column_labels:
                posting_count = scan_column_labels(
                    members + begin, block_size, self.column_labels, self.columns.node_index_bound, scratch, min_overlap
                )
            else:
                posting_count = scan_posting_lists(
                    members + begin, block_size, self.inverted_index, scratch, min_overlap
                )
            begin += block_size
            row_posting_count += posting_count
            check_interrupt(context, block_size + posting_count)
        if not min_overlap:
            collect_candidates(&scratch.accumulator, column_count, self.reducer.get_min_overlap(row_size))
        check_interrupt(context, self.reducer.add_row(row, &scratch.accumulator, context.thread_index))
        scratch.accumulator.count_offset += row_size
        return 0
