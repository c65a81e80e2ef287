"""Ranks matches by mutual information, for the overlapping NMIs. docs/design.md proves which pairs can be skipped."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from ..core.bitmap cimport prefetch
from ..core.csr cimport get_row_size
from ..core.fixed_point cimport FixedPointSum, add_partial_sum, add_term, convert_to_double
from ..core.incidence cimport IncidenceMatrix
from ..core.memory cimport MAX_COUNT
from .base cimport SparseAccumulator, get_overlap
from .best_match cimport BestMatchReducer, CoverSide, Match, get_column_matches, update_best_match
from .entropy cimport EntropyTerms, compute_community_entropy, compute_mutual_information, fill_entropy_terms

import numpy as np

cdef enum:
    QUEUE_CAPACITY = 128
    MIN_OVERLAP_TABLE_LENGTH = 16
    GAIN_CACHE_LENGTH = 1024
    # The length of the entropy term tables grows with the community count, between these limits.
    MIN_TERM_COUNT = 100
    MAX_TERM_COUNT = 4100


cdef struct CandidatePair:
    int32_t row, column, overlap


cdef struct GainCacheEntry:
    # If there are many candidate pairs, their sizes and overlaps repeat.
    double gain
    int32_t row_size, column_size, overlap


cdef struct EntropySums:
    FixedPointSum entropy, conditional_entropy, mutual_information, normalized_conditional_entropy


cdef struct EntropyScratch:
    CandidatePair[QUEUE_CAPACITY] queue  # Delays each pair until the prefetched data of the columns has arrived.
    Py_ssize_t queue_length
    EntropySums[2] sums  # For x and y.
    char[64] cache_line_padding


cdef inline void add_entropy_sums(EntropySums* total, const EntropySums* partial_sums) noexcept nogil:
    add_partial_sum(&total.entropy, partial_sums.entropy)
    add_partial_sum(&total.conditional_entropy, partial_sums.conditional_entropy)
    add_partial_sum(&total.mutual_information, partial_sums.mutual_information)
    add_partial_sum(&total.normalized_conditional_entropy, partial_sums.normalized_conditional_entropy)


@cython.final
cdef class EntropyMatchReducer(BestMatchReducer):
    """The entropies are in nats, multiplied by the universe size n."""

    cdef readonly double entropy_x, entropy_y, x_given_y, y_given_x, mutual_information
    cdef readonly double mean_normalized_conditional_entropy  # H(x|Y) / H(x), averaged within and then across covers.
    cdef bint disjoint_pairs
    cdef EntropyTerms terms
    cdef int32_t[MIN_OVERLAP_TABLE_LENGTH] min_overlap_by_size
    cdef int32_t* large_communities[2]  # For x and y, the indices of the communities above max_small_size.
    cdef Py_ssize_t[2] large_community_count
    cdef EntropyScratch* scratch
    cdef GainCacheEntry* gain_cache

    def __init__(self, IncidenceMatrix x not None, IncidenceMatrix y not None, int64_t n, bint disjoint_pairs):
        self.x, self.y, self.terms.n, self.disjoint_pairs = x, y, n, disjoint_pairs
        self.max_small_size = n // 8

    cdef BestMatchReducer clone_for_covers(self, IncidenceMatrix x, IncidenceMatrix y):
        return EntropyMatchReducer(x, y, self.terms.n, self.disjoint_pairs)

    cdef int allocate_buffers(self) except -1:
        BestMatchReducer.allocate_buffers(self)
        self.collect_large_communities(0, self.x)
        self.collect_large_communities(1, self.y)
        self.scratch = <EntropyScratch*>self.allocate_zeros(self.thread_count * sizeof(EntropyScratch))
        cdef Py_ssize_t max_term_count = min(MIN_TERM_COUNT + self.thread_stride // 8, MAX_TERM_COUNT)
        self.terms.length = 1 + min(self.x.max_community_size + self.y.max_community_size, self.terms.n, max_term_count)
        self.terms.count_terms = <double*>self.allocate(2 * self.terms.length * sizeof(double))
        self.terms.complement_terms = self.terms.count_terms + self.terms.length
        if self.thread_stride > GAIN_CACHE_LENGTH:
            self.gain_cache = <GainCacheEntry*>self.allocate_zeros(
                self.thread_count * GAIN_CACHE_LENGTH * sizeof(GainCacheEntry)
            )
        return 0

    cdef int collect_large_communities(self, int side, IncidenceMatrix cover) except -1:
        cdef Py_ssize_t community, capacity = cover.membership_count // (self.max_small_size + 1)
        if cover.max_community_size <= self.max_small_size:
            return 0
        self.large_communities[side] = <int32_t*>self.allocate(capacity * sizeof(int32_t))
        for community in range(cover.community_count):
            if get_row_size(cover.indptr, community) > self.max_small_size:
                self.large_communities[side][self.large_community_count[side]] = community
                self.large_community_count[side] += 1
        return 0

    cdef void initialize_chunk(self, Py_ssize_t chunk_index, Py_ssize_t chunk_count) noexcept nogil:
        cdef int32_t size, overlap
        BestMatchReducer.initialize_chunk(self, chunk_index, chunk_count)
        if chunk_index == 0:
            fill_entropy_terms(&self.terms)
            for size in range(1, MIN_OVERLAP_TABLE_LENGTH):
                overlap = size // 5 + 1
                while size <= self.max_small_size and not self.compute_gain(size, overlap, overlap):
                    overlap += 1
                self.min_overlap_by_size[size] = overlap

    cdef double compute_gain(self, int64_t size, int64_t match_size, int64_t overlap) noexcept nogil:
        return compute_mutual_information(&self.terms, size, match_size, overlap)

    cdef int64_t compute_max_match_size(self, int64_t size, int64_t overlap, double min_gain) noexcept nogil:
        return 5 * overlap  # See get_min_overlap.

    cdef inline double get_pair_gain(self, int thread_index, CandidatePair pair) noexcept nogil:
        """Return the mutual information of a pair. It is symmetric, so one evaluation serves both communities."""
        cdef int32_t row_size = get_row_size(self.sides[self.is_transposed].indptr, pair.row)
        cdef int32_t column_size = get_row_size(self.sides[not self.is_transposed].indptr, pair.column)
        if self.gain_cache == NULL:
            return compute_mutual_information(&self.terms, row_size, column_size, pair.overlap)
        cdef GainCacheEntry* entry = self.gain_cache + thread_index * GAIN_CACHE_LENGTH
        cdef double gain
        entry += (139 * <uint64_t>row_size + 19 * <uint64_t>column_size + pair.overlap) % GAIN_CACHE_LENGTH
        if entry.row_size != row_size or entry.column_size != column_size or entry.overlap != pair.overlap:
            gain = compute_mutual_information(&self.terms, row_size, column_size, pair.overlap)
            entry[0] = GainCacheEntry(gain, row_size, column_size, pair.overlap)
        return entry.gain

    cdef inline void update_matches(self, int thread_index, CandidatePair pair, double gain) noexcept nogil:
        cdef const CoverSide* rows = &self.sides[self.is_transposed]
        cdef const CoverSide* columns = &self.sides[not self.is_transposed]
        cdef Match* column_match = get_column_matches(self, thread_index) + pair.column
        update_best_match(rows.matches + pair.row, Match(gain, pair.column, pair.overlap), columns.indptr)
        update_best_match(column_match, Match(gain, pair.row, pair.overlap), rows.indptr)

    cdef inline void update_pair(self, int thread_index, int32_t row, int32_t column, int32_t overlap) noexcept nogil:
        cdef CandidatePair pair = CandidatePair(row, column, overlap)
        self.update_matches(thread_index, pair, self.get_pair_gain(thread_index, pair))

    cdef int32_t get_min_overlap(self, int32_t row_size) noexcept nogil:
        # Two small communities fail the LFK constraint unless their overlap exceeds a fifth of each size.
        return self.min_overlap_by_size[row_size] if row_size < MIN_OVERLAP_TABLE_LENGTH else row_size // 5 + 1

    cdef Py_ssize_t add_row(
        self, Py_ssize_t row, const SparseAccumulator* accumulator, int thread_index
    ) noexcept nogil:
        cdef int column_side = not self.is_transposed
        cdef const CoverSide* columns = &self.sides[column_side]
        cdef int32_t column, overlap, row_size = get_row_size(self.sides[self.is_transposed].indptr, row)
        cdef int32_t min_overlap = 1 if row_size > self.max_small_size else self.get_min_overlap(row_size)
        # A community with more than n / 2 members can match a disjoint community.
        cdef int64_t disjoint_match_size = self.terms.n // 2 if self.disjoint_pairs else MAX_COUNT
        cdef Py_ssize_t k, visited_count = columns.community_count
        if row_size > disjoint_match_size:
            min_overlap = 0
        if accumulator.candidate_columns == NULL or row_size > self.max_small_size:
            for column in range(columns.community_count):
                overlap = get_overlap(accumulator, column)
                if overlap >= min_overlap:
                    self.update_pair(thread_index, row, column, overlap)
        else:
            visited_count = accumulator.candidate_count
            self.enqueue_candidates(row, accumulator, thread_index)
        for k in range(self.large_community_count[column_side]):
            column = self.large_communities[column_side][k]
            overlap = get_overlap(accumulator, column)
            if overlap < min_overlap and (overlap or get_row_size(columns.indptr, column) > disjoint_match_size):
                self.update_pair(thread_index, row, column, overlap)
        return visited_count + self.large_community_count[column_side]

    cdef inline void enqueue_candidates(
        self, int32_t row, const SparseAccumulator* accumulator, int thread_index
    ) noexcept nogil:
        cdef const int32_t* column_indptr = self.sides[not self.is_transposed].indptr
        cdef EntropyScratch* scratch = self.scratch + thread_index
        cdef int32_t column
        cdef Py_ssize_t k
        for k in range(accumulator.candidate_count):
            column = accumulator.candidate_columns[k]
            prefetch(column_indptr + column)
            scratch.queue[scratch.queue_length] = CandidatePair(row, column, get_overlap(accumulator, column))
            scratch.queue_length += 1
            if scratch.queue_length == QUEUE_CAPACITY:
                self.flush_candidates(thread_index)

    cdef void flush_candidates(self, int thread_index) noexcept nogil:
        cdef EntropyScratch* scratch = self.scratch + thread_index
        cdef const Match* column_matches = get_column_matches(self, thread_index)
        cdef double[QUEUE_CAPACITY] gains
        cdef int32_t[QUEUE_CAPACITY] admissible_indices
        cdef Py_ssize_t k, admissible_count = 0
        for k in range(scratch.queue_length):
            gains[k] = self.get_pair_gain(thread_index, scratch.queue[k])
            prefetch(column_matches + (gains[k] > 0) * scratch.queue[k].column)
        for k in range(scratch.queue_length):  # Most pairs of tiny communities have no gain.
            admissible_indices[admissible_count] = k
            admissible_count += gains[k] > 0
        for k in range(admissible_count):
            self.update_matches(thread_index, scratch.queue[admissible_indices[k]], gains[admissible_indices[k]])
        scratch.queue_length = 0

    cdef inline double normalize_conditional_entropy(self, int side, double entropy, double gain) noexcept nogil:
        """Return H(x|Y) / H(x). If x contains all nodes, H(x) is 0, and x matches only an equal community."""
        if entropy == 0:
            return (self.x.max_community_size if side else self.y.max_community_size) != self.terms.n
        return max(entropy - gain, 0.0) / entropy

    cdef void accumulate_matches(self, int side, Py_ssize_t begin, Py_ssize_t end, int thread_index) noexcept nogil:
        cdef EntropySums sums = self.scratch[thread_index].sums[side]
        cdef CoverSide cover = self.sides[side]
        cdef Py_ssize_t community
        cdef double entropy, gain
        for community in range(begin, end):
            entropy = compute_community_entropy(&self.terms, get_row_size(cover.indptr, community))
            gain = cover.matches[community].gain
            add_term(&sums.entropy, entropy)
            add_term(&sums.mutual_information, gain)
            add_term(&sums.conditional_entropy, max(entropy - gain, 0.0))
            add_term(&sums.normalized_conditional_entropy, self.normalize_conditional_entropy(side, entropy, gain))
        self.scratch[thread_index].sums[side] = sums

    cdef void merge_results(self) noexcept nogil:
        cdef EntropySums* sums_x = &self.scratch.sums[0]
        cdef EntropySums* sums_y = &self.scratch.sums[1]
        cdef Py_ssize_t thread_index
        for thread_index in range(1, self.thread_count):
            add_entropy_sums(sums_x, &self.scratch[thread_index].sums[0])
            add_entropy_sums(sums_y, &self.scratch[thread_index].sums[1])
        self.entropy_x, self.entropy_y = convert_to_double(sums_x.entropy), convert_to_double(sums_y.entropy)
        self.x_given_y = convert_to_double(sums_x.conditional_entropy)
        self.y_given_x = convert_to_double(sums_y.conditional_entropy)
        self.mutual_information = (
            convert_to_double(sums_x.mutual_information) + convert_to_double(sums_y.mutual_information)
        ) / 2
        self.mean_normalized_conditional_entropy = (
            convert_to_double(sums_x.normalized_conditional_entropy) / max(self.x.community_count, 1)
            + convert_to_double(sums_y.normalized_conditional_entropy) / max(self.y.community_count, 1)
        ) / 2

    def get_normalized_conditional_entropies(self, bint is_y):
        """Return H(x|Y) / H(x) for each community x of one cover."""
        cdef CoverSide cover = self.sides[is_y]
        cdef Py_ssize_t k
        cdef double entropy
        result = np.empty(cover.community_count)
        cdef double[::1] result_view = result
        for k in range(cover.community_count):
            entropy = compute_community_entropy(&self.terms, get_row_size(cover.indptr, k))
            result_view[k] = self.normalize_conditional_entropy(is_y, entropy, cover.matches[k].gain)
        return result
