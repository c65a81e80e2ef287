"""Finds all similar pairs of communities by prefix filtering, which skips their nodes of highest degree.

A pair is similar if its gain reaches the similarity_threshold of the reducer. docs/design.md proves the filters.
"""

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memset

from ..core.bitmap cimport clear_bitmap, count_trailing_zeros, get_word_count, prefetch, set_bits
from ..core.cpu_dispatch cimport get_instruction_set
from ..core.csr cimport Csr, get_row_size
from ..core.incidence cimport IncidenceMatrix
from ..core.parallel cimport ThreadContext, check_interrupt, get_chunk_start
from ..core.size_sort cimport argsort_rows_by_size, count_smaller_rows
from ..core.transpose cimport transpose_csr
from ..reducers.base cimport SparseAccumulator, get_overlap
from ..reducers.best_match cimport BestMatchReducer, get_column_matches, get_row_matches
from .base cimport count_members_in_bitmap
from .inverted_index cimport InvertedIndexCounter, accumulate_postings
from .prefix_filter cimport extract_prefixes, get_row_with_prefetch
from .signature cimport MAX_HASHED_SIZE, SIGNATURE_BIT_COUNT, compute_packed_signature

cdef enum:
    COLUMN_SIGNATURES_PHASE, POSTING_SIGNATURES_PHASE, SHORT_ROWS_PHASE, MEDIUM_ROWS_PHASE, LONG_ROWS_PHASE, PHASE_COUNT

cdef enum:
    MAX_SHORT_ROW_SIZE = 24  # Short rows use the signature filter. A similar column is under five times as large.
    MAX_MEDIUM_ROW_SIZE = 100  # Longer rows get a separate index, without the many columns that are too small for them.
    SIZE_TABLE_STRIDE = MAX_HASHED_SIZE + 1
    SIZE_TABLE_LENGTH = (MAX_SHORT_ROW_SIZE + 1) * SIZE_TABLE_STRIDE
    PREFETCH_DISTANCE = 16
    BATCH_CAPACITY = 256  # The cache lines of a batch of candidates are prefetched together.


cdef struct IndexRange:
    int32_t begin, end


cdef struct CandidateBatch:
    int64_t[BATCH_CAPACITY] packed_pairs  # The row in the high half. verify_batch maps the low half to a column.
    Py_ssize_t pair_count
    uint64_t* bitmap  # All zeros between uses.


cdef inline int32_t get_prefix_extension(int32_t size) noexcept nogil:
    """Return the extra prefix length for medium and long rows. Each extra member raises the required overlap by 1."""
    return 3 + size // 16


cdef Py_ssize_t count_smaller_communities(IncidenceMatrix cover, const int32_t* order, int32_t size) noexcept nogil:
    """Return the number of communities with fewer than `size` members. `order` sorts the communities by size."""
    return count_smaller_rows(cover.indptr, order, cover.community_count, size)


@cython.final
cdef class SimilarityJoin(InvertedIndexCounter):
    """Each row phase sets `row_members` to the prefixes of active_rows, and indexes those of active_columns."""

    cdef BestMatchReducer match_reducer
    cdef int workers
    cdef Py_ssize_t node_count, max_size
    cdef Csr sampled_degrees  # Only its row sizes are used.
    cdef int32_t* node_ranks  # By increasing degree.
    cdef int32_t* row_order  # By increasing size.
    cdef int32_t* column_order
    cdef const int32_t* active_rows
    cdef const int32_t* active_columns
    cdef Py_ssize_t active_column_offset  # Of active_columns in column_order.
    cdef uint64_t* column_signatures  # Parallel to active_columns.
    cdef uint64_t* posting_signatures  # Parallel to inverted_index.indices.
    cdef CandidateBatch* batches  # One per thread.

    cdef int32_t* prefix_length_by_size
    cdef int32_t* min_overlap_by_size  # Of any similar pair. It is 0 for a size that no community has.
    cdef uint8_t* max_column_sizes  # By short row size and overlap: the largest column that is similar at that overlap.
    cdef int8_t* max_hamming_distances  # By short row size and column size: between the signatures of a similar pair.

    def __init__(self, Csr sampled_degrees not None):
        self.sampled_degrees, self.node_count = sampled_degrees, sampled_degrees.row_count

    cdef inline bint is_similar_pair(self, int32_t size, int32_t match_size, int32_t overlap) noexcept nogil:
        cdef double gain = self.match_reducer.compute_gain(size, match_size, overlap)
        return gain > 0 and gain >= self.match_reducer.similarity_threshold

    cdef int32_t compute_min_overlap(self, int32_t size, int32_t match_size) noexcept nogil:
        """Return the minimum overlap of a similar pair, or more than the smaller size if no overlap suffices.

        A `match_size` of 0 denotes the best case, in which the match is a subset of the community.
        """
        cdef int32_t overlap, low = 1, high = min(size, match_size or size) + 1
        while low < high:
            overlap = low + (high - low) // 2
            if self.is_similar_pair(size, match_size or overlap, overlap):
                high = overlap
            else:
                low = overlap + 1
        return low

    cdef int32_t compute_max_match_size(self, int32_t size) noexcept nogil:
        cdef int32_t middle, low = size, high = self.max_size
        while low < high:
            middle = high - (high - low) // 2
            if self.is_similar_pair(size, middle, size):
                low = middle
            else:
                high = middle - 1
        return low

    cdef int prepare_buffers(self, int workers) except -1:
        cdef Py_ssize_t k
        self.match_reducer, self.workers = self.reducer, workers
        self.rank_nodes()
        self.phase_count, self.task_count = PHASE_COUNT, self.get_uneven_task_count()
        self.max_size = max(self.rows.max_community_size, self.columns.max_community_size)
        self.max_size = min(self.max_size, self.match_reducer.max_small_size)
        self.row_order = <int32_t*>self.allocate(self.rows.community_count * sizeof(int32_t))
        self.column_order = <int32_t*>self.allocate(self.columns.community_count * sizeof(int32_t))
        argsort_rows_by_size(self.rows.members, self.row_order, workers)
        argsort_rows_by_size(self.columns.members, self.column_order, workers)
        self.batches = <CandidateBatch*>self.allocate_zeros(self.thread_count * sizeof(CandidateBatch))
        for k in range(self.thread_count):
            self.batches[k].bitmap = <uint64_t*>self.allocate_zeros(get_word_count(self.node_count) * sizeof(uint64_t))
        return self.build_size_tables()

    cdef int rank_nodes(self) except -1:
        """Rank the nodes by increasing degree. Any order is correct, and this one minimizes the postings visited."""
        cdef Py_ssize_t rank
        cdef int32_t* node_order = <int32_t*>self.sampled_degrees.allocate(self.node_count * sizeof(int32_t))
        argsort_rows_by_size(self.sampled_degrees, node_order, self.workers)
        self.node_ranks = <int32_t*>self.allocate(self.node_count * sizeof(int32_t))
        for rank in range(self.node_count):
            self.node_ranks[node_order[rank]] = rank
        self.sampled_degrees = None
        return 0

    cdef int build_size_tables(self) except -1:
        cdef Py_ssize_t size, match_size, overlap, min_overlap
        self.prefix_length_by_size = <int32_t*>self.allocate((self.max_size + 1) * sizeof(int32_t))
        self.min_overlap_by_size = <int32_t*>self.allocate_zeros((self.max_size + 1) * sizeof(int32_t))
        self.fill_min_overlaps(self.rows, self.row_order)
        self.fill_min_overlaps(self.columns, self.column_order)
        self.max_hamming_distances = <int8_t*>memset(self.allocate(SIZE_TABLE_LENGTH), -1, SIZE_TABLE_LENGTH)
        self.max_column_sizes = <uint8_t*>self.allocate_zeros(SIZE_TABLE_LENGTH)
        for size in range(1, min(MAX_SHORT_ROW_SIZE, self.max_size) + 1):
            for match_size in range(1, min(SIZE_TABLE_STRIDE, self.max_size + 1)):
                min_overlap = self.compute_min_overlap(size, match_size)
                if min_overlap > min(size, match_size):
                    continue
                self.max_hamming_distances[size * SIZE_TABLE_STRIDE + match_size] = size + match_size - 2 * min_overlap
                for overlap in range(min_overlap, size + 1):
                    self.max_column_sizes[size * SIZE_TABLE_STRIDE + overlap] = match_size
        return 0

    cdef void fill_min_overlaps(self, IncidenceMatrix cover, const int32_t* size_order) noexcept:
        cdef Py_ssize_t size, index = 0, end = count_smaller_communities(cover, size_order, self.max_size + 1)
        while index < end:
            size = get_row_size(cover.indptr, size_order[index])
            self.min_overlap_by_size[size] = self.compute_min_overlap(size, 0)
            index = count_smaller_communities(cover, size_order, size + 1)

    cdef int index_prefixes(self, int32_t min_row_size, int32_t max_row_size) except -1:
        """Extract the prefixes of the rows in this size range, and index those of the columns that can be similar."""
        cdef Py_ssize_t size, extension, row_begin = 0, row_end = 0, column_begin = 0, column_end = 0
        self.row_members = self.inverted_index = None
        for size in range(self.max_size + 1):
            extension = get_prefix_extension(size) if min_row_size > MAX_SHORT_ROW_SIZE else 0
            self.prefix_length_by_size[size] = min(size - self.min_overlap_by_size[size] + 1 + extension, size)
        max_row_size = min(max_row_size, self.max_size)
        if min_row_size <= max_row_size:
            row_begin = count_smaller_communities(self.rows, self.row_order, min_row_size)
            row_end = count_smaller_communities(self.rows, self.row_order, max_row_size + 1)
            column_begin = self.count_smaller_columns(self.compute_min_overlap(min_row_size, 0))
            column_end = self.count_smaller_columns(self.compute_max_match_size(max_row_size) + 1)
        self.active_rows, self.active_columns = self.row_order + row_begin, self.column_order + column_begin
        self.active_column_offset = column_begin
        self.inverted_index = transpose_csr(
            self.build_prefixes(self.columns, self.active_columns, column_end - column_begin), self.workers
        )
        self.row_members = self.build_prefixes(self.rows, self.active_rows, row_end - row_begin)
        return 0

    cdef inline Py_ssize_t count_smaller_columns(self, int32_t size) noexcept nogil:
        return count_smaller_communities(self.columns, self.column_order, size)

    cdef Csr build_prefixes(self, IncidenceMatrix cover, const int32_t* communities, Py_ssize_t community_count):
        return extract_prefixes(
            cover.members,
            communities,
            community_count,
            self.prefix_length_by_size,
            self.node_ranks,
            self.node_count,
            self.thread_count,
        )

    cdef int prepare_short_rows(self) except -1:
        self.index_prefixes(1, MAX_SHORT_ROW_SIZE)
        cdef Csr index = self.inverted_index  # It owns the signatures, so that they are freed with it.
        self.column_signatures = <uint64_t*>index.allocate(index.column_count * sizeof(uint64_t))
        self.posting_signatures = <uint64_t*>index.allocate(index.nnz * sizeof(uint64_t))
        return 0

    cdef int prepare_longer_rows(self, int32_t min_row_size, int32_t max_row_size) except -1:
        self.index_prefixes(min_row_size, max_row_size)
        return self.allocate_scratch(self.inverted_index.column_count)

    cdef int begin_phase(self) except -1 nogil:
        with gil:
            if self.phase == COLUMN_SIGNATURES_PHASE:
                self.prepare_short_rows()
            elif self.phase == MEDIUM_ROWS_PHASE:
                self.prepare_longer_rows(MAX_SHORT_ROW_SIZE + 1, MAX_MEDIUM_ROW_SIZE)
            elif self.phase == LONG_ROWS_PHASE:
                self.prepare_longer_rows(MAX_MEDIUM_ROW_SIZE + 1, self.max_size)
        return 0

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        if self.phase == COLUMN_SIGNATURES_PHASE:
            return self.compute_column_signatures(task_index, context)
        if self.phase == POSTING_SIGNATURES_PHASE:
            return self.gather_posting_signatures(task_index, context)
        return self.probe_rows(self.get_first_row(task_index), self.get_first_row(task_index + 1), context)

    cdef int compute_column_signatures(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef Py_ssize_t k, column
        cdef Py_ssize_t begin = get_chunk_start(self.inverted_index.column_count, task_index, self.task_count)
        cdef Py_ssize_t end = get_chunk_start(self.inverted_index.column_count, task_index + 1, self.task_count)
        for k in range(begin, end):
            column = get_row_with_prefetch(self.columns.members, self.active_columns, k, end)
            self.column_signatures[k] = compute_packed_signature(self.columns.members, column)
        return check_interrupt(context, end - begin)

    cdef int gather_posting_signatures(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef const int32_t* postings = self.inverted_index.indices
        cdef Py_ssize_t k, begin = get_chunk_start(self.inverted_index.nnz, task_index, self.task_count)
        cdef Py_ssize_t end = get_chunk_start(self.inverted_index.nnz, task_index + 1, self.task_count)
        for k in range(begin, end):
            prefetch(self.column_signatures + postings[k + 4 * PREFETCH_DISTANCE])
            self.posting_signatures[k] = self.column_signatures[postings[k]]
        return check_interrupt(context, end - begin)

    cdef int probe_rows(self, Py_ssize_t begin, Py_ssize_t end, ThreadContext* context) except -1 nogil:
        cdef Py_ssize_t index
        cdef int32_t row, size, previous_size = 0
        cdef IndexRange column_range = IndexRange(0, 0)
        for index in range(begin, end):
            row = get_row_with_prefetch(self.rows.members, self.active_rows, index, end)
            size = get_row_size(self.rows.indptr, row)
            if self.phase == SHORT_ROWS_PHASE:
                self.probe_with_signatures(index, size, context)
                continue
            if size != previous_size:
                previous_size = size
                column_range = IndexRange(
                    self.count_smaller_columns(self.min_overlap_by_size[size]) - self.active_column_offset,
                    self.count_smaller_columns(self.compute_max_match_size(size) + 1) - self.active_column_offset,
                )
            self.probe_with_counts(index, size, column_range, context)
        return self.verify_batch(context)

    cdef inline int probe_with_signatures(self, Py_ssize_t index, int32_t size, ThreadContext* context) except -1 nogil:
        """Apply the positional and signature filters to active_rows[index].

        A column that first occurs in the posting list of prefix member k has an overlap of at most size - k.
        """
        cdef uint64_t pass_mask, signature_cutoff
        cdef uint64_t row_signature = compute_packed_signature(self.rows.members, self.active_rows[index])
        cdef const int32_t* indptr = self.inverted_index.indptr
        cdef const int32_t* prefix = self.row_members.indices + self.row_members.indptr[index]
        cdef const int32_t* next_bounds
        cdef Py_ssize_t k, cache_line, begin, end
        for k in range(get_row_size(self.row_members.indptr, index)):
            prefetch(indptr + prefix[k + 2 * PREFETCH_DISTANCE])
            next_bounds = indptr + prefix[k + PREFETCH_DISTANCE]
            for cache_line in range(6):
                prefetch(self.posting_signatures + min(next_bounds[0] + 8 * cache_line, next_bounds[1]))
            signature_cutoff = self.max_column_sizes[size * SIZE_TABLE_STRIDE + size - k] + 1
            signature_cutoff <<= SIGNATURE_BIT_COUNT
            begin, end = indptr[prefix[k]], indptr[prefix[k] + 1]
            check_interrupt(context, 1 + end - begin)
            while begin < end:
                pass_mask = get_instruction_set().filter_signatures(
                    self.posting_signatures + begin,
                    min(end - begin, 64),
                    signature_cutoff,
                    row_signature,
                    self.max_hamming_distances + size * SIZE_TABLE_STRIDE,
                )
                while pass_mask:
                    self.add_candidate(self.active_rows[index], begin + count_trailing_zeros(pass_mask), context)
                    pass_mask &= pass_mask - 1
                begin += 64
        return 0

    cdef inline int probe_with_counts(
        self, Py_ssize_t index, int32_t size, IndexRange column_range, ThreadContext* context
    ) except -1 nogil:
        """Apply the size and count filters to active_rows[index].

        A shared node that is not in both prefixes follows the prefix that ends at the lower rank.
        """
        cdef SparseAccumulator* accumulator = &self.scratch[context.thread_index].accumulator
        cdef const int32_t* indptr = self.inverted_index.indptr
        cdef const int32_t* prefix = self.row_members.indices + self.row_members.indptr[index]
        cdef const int32_t* next_bounds
        cdef const int32_t* postings
        cdef int32_t prefix_length = get_row_size(self.row_members.indptr, index)
        cdef int32_t min_overlap = self.min_overlap_by_size[size]
        cdef int32_t min_prefix_overlap = min(1 + get_prefix_extension(min_overlap), min_overlap)
        cdef int32_t begin, end, candidate, column_size, max_overlap
        cdef Py_ssize_t k, j, cache_line
        accumulator.candidate_count = 0
        for k in range(prefix_length):
            prefetch(indptr + prefix[k + 2 * PREFETCH_DISTANCE])
            next_bounds = indptr + prefix[k + PREFETCH_DISTANCE]
            for cache_line in range(4):
                prefetch(self.inverted_index.indices + min(next_bounds[0] + 16 * cache_line, next_bounds[1]))
            postings, begin, end = self.inverted_index.indices + indptr[prefix[k]], 0, 0
            for j in range(get_row_size(indptr, prefix[k])):
                begin += postings[j] < column_range.begin
                end += postings[j] < column_range.end
            accumulate_postings(accumulator, postings + begin, end - begin, min_prefix_overlap)
            check_interrupt(context, 1 + end)
        for k in range(accumulator.candidate_count):
            candidate = accumulator.candidate_columns[k]
            column_size = get_row_size(self.columns.indptr, self.active_columns[candidate])
            max_overlap = get_overlap(accumulator, candidate)
            max_overlap += max(size - prefix_length, column_size - self.prefix_length_by_size[column_size])
            if self.is_similar_pair(size, column_size, min(max_overlap, size, column_size)):
                self.add_candidate(self.active_rows[index], candidate, context)
        accumulator.count_offset += prefix_length
        return 0

    cdef inline int add_candidate(self, int64_t row, int32_t column_reference, ThreadContext* context) except -1 nogil:
        """Queue a pair. `column_reference` indexes the postings for a short row, and active_columns otherwise."""
        cdef CandidateBatch* batch = self.batches + context.thread_index
        batch.packed_pairs[batch.pair_count] = row << 32 | column_reference
        batch.pair_count += 1
        return self.verify_batch(context) if batch.pair_count == BATCH_CAPACITY else 0

    cdef int verify_batch(self, ThreadContext* context) except -1 nogil:
        """Pass the exact overlaps of the queued pairs to the reducer. Each loop prefetches data for the next loop."""
        cdef CandidateBatch* batch = self.batches + context.thread_index
        cdef int64_t* packed_pairs = batch.packed_pairs
        cdef const int32_t* column_indptr = self.columns.indptr
        cdef const int32_t* column_members = self.columns.members.indices
        cdef const int32_t* row_members
        cdef Py_ssize_t k, pair_count = batch.pair_count
        cdef int32_t row, column, column_size, overlap
        if self.phase == SHORT_ROWS_PHASE:
            map_low_halves(packed_pairs, pair_count, self.inverted_index.indices)
            pair_count = drop_recent_duplicates(packed_pairs, pair_count)
        map_low_halves(packed_pairs, pair_count, self.active_columns)
        for k in range(pair_count):
            prefetch(column_indptr + <int32_t>packed_pairs[k])
            prefetch(get_column_matches(self.match_reducer, context.thread_index) + <int32_t>packed_pairs[k])
            prefetch(get_row_matches(self.match_reducer) + (packed_pairs[k] >> 32))
        for k in range(pair_count):
            prefetch(column_members + column_indptr[<int32_t>packed_pairs[k]])
            prefetch(column_members + column_indptr[<int32_t>packed_pairs[k] + 1] - 1)
        for k in range(pair_count):
            row, column = packed_pairs[k] >> 32, <int32_t>packed_pairs[k]
            row_members = self.rows.members.indices + self.rows.indptr[row]
            if k == 0 or packed_pairs[k - 1] >> 32 != row:
                set_bits(batch.bitmap, row_members, get_row_size(self.rows.indptr, row))
            column_size = get_row_size(column_indptr, column)
            overlap = count_members_in_bitmap(batch.bitmap, column_members + column_indptr[column], column_size)
            self.match_reducer.update_pair(context.thread_index, row, column, overlap)
            if k + 1 == pair_count or packed_pairs[k + 1] >> 32 != row:
                clear_bitmap(batch.bitmap, row_members, get_row_size(self.rows.indptr, row))
            check_interrupt(context, column_size)
        batch.pair_count = 0
        return 0


cdef inline void map_low_halves(int64_t* packed_pairs, Py_ssize_t pair_count, const int32_t* table) noexcept nogil:
    """Replace the low half of each pair with its entry in `table`."""
    cdef Py_ssize_t k
    for k in range(pair_count):
        packed_pairs[k] = packed_pairs[k] >> 32 << 32 | table[<int32_t>packed_pairs[k]]


cdef Py_ssize_t drop_recent_duplicates(int64_t* pairs, Py_ssize_t pair_count) noexcept nogil:
    """Drop most duplicates, and return the new count. A pair recurs at each shared node, which only costs time."""
    cdef int64_t[64] recent_pairs
    cdef Py_ssize_t k, output_count = 0
    cdef int64_t pair
    memset(recent_pairs, -1, sizeof(recent_pairs))
    for k in range(pair_count):
        pairs[output_count] = pair = pairs[k]
        output_count += recent_pairs[pair & 63] != pair
        recent_pairs[pair & 63] = pair
    return output_count
