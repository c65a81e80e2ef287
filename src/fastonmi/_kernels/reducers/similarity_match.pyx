"""Ranks matches by a set similarity, for F1 and the related scores."""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, int64_t

from ..core.bitmap cimport prefetch
from ..core.csr cimport get_row_size
from ..core.fixed_point cimport FixedPointSum, add_partial_sum, add_term, convert_to_double
from ..core.incidence cimport IncidenceMatrix
from ..core.memory cimport MAX_COUNT
from ..core.parallel cimport get_chunk_start
from .base cimport SparseAccumulator, get_candidate_column, get_overlap
from .best_match cimport BestMatchReducer, CoverSide, Match, get_column_matches, get_row_matches, update_best_match
from .contingency_table cimport compute_overlap_score


cpdef enum Measure:
    F1
    COSINE
    CONTAINMENT  # The overlap as a fraction of the community.
    MATCH_CONTAINMENT  # The overlap as a fraction of its match.


cdef enum:
    MAX_CACHED_MATCH_COUNT = 1 << 16  # The matches of more columns need prefetching.

cdef double ROUNDING_MARGIN = 1.000001  # Keeps the bound test from rejecting a tie.
# A lower threshold slows down the similarity join, and a higher one leaves more communities to search after it.
cdef double JOIN_THRESHOLD = 0.6


cdef struct SimilaritySums:
    FixedPointSum[2][2] values  # Indexed by as_jaccard, and then by weighted.


cdef inline double compute_denominator(Measure measure, double size, double match_size) noexcept nogil:
    """Return the value by which `measure` divides the overlap."""
    if measure == F1:
        return (size + match_size) / 2
    if measure == COSINE:
        return sqrt(size * match_size)
    return size if measure == CONTAINMENT else match_size


@cython.final
cdef class SimilarityMatchReducer(BestMatchReducer):
    """Finds the best matches by `measure`.

    `initial_matches` holds the matches by another measure, which are lower bounds that exclude many pairs.
    The counter may skip pairs whose overlap is below `min_overlap_fraction` of either size. If `side` is "x" or "y",
    it may also skip the matches of the other cover.
    """

    cdef Measure measure
    cdef double min_overlap_fraction
    cdef str side
    cdef BestMatchReducer initial_matches
    cdef SimilaritySums* sums  # Indexed by 2 * thread_index + side.

    def __init__(
        self,
        IncidenceMatrix x not None,
        IncidenceMatrix y not None,
        Measure measure,
        BestMatchReducer initial_matches=None,
        double min_overlap_fraction=0,
        str side="both",
    ):
        self.x, self.y, self.measure, self.initial_matches = x, y, measure, initial_matches
        self.min_overlap_fraction, self.side = min_overlap_fraction, side
        self.is_side_optional = [side == "y", side == "x"]
        self.max_small_size = MAX_COUNT
        self.ignores_ties = measure in (CONTAINMENT, MATCH_CONTAINMENT)
        self.similarity_threshold = JOIN_THRESHOLD if measure in (F1, COSINE) else INFINITY
        self.cost_per_candidate = 1.6

    cdef BestMatchReducer clone_for_covers(self, IncidenceMatrix x, IncidenceMatrix y):
        return SimilarityMatchReducer(x, y, <int>self.measure, None, self.min_overlap_fraction, self.side)

    cdef int32_t get_min_overlap(self, int32_t row_size) noexcept nogil:
        return max(<int32_t>(self.min_overlap_fraction * row_size), 1)

    cdef int allocate_buffers(self) except -1:
        self.sums = <SimilaritySums*>self.allocate_zeros(2 * self.thread_count * sizeof(SimilaritySums))
        return BestMatchReducer.allocate_buffers(self)

    cdef void initialize_chunk(self, Py_ssize_t chunk_index, Py_ssize_t chunk_count) noexcept nogil:
        cdef Py_ssize_t community_count
        cdef int side
        BestMatchReducer.initialize_chunk(self, chunk_index, chunk_count)
        if self.initial_matches is None:
            return
        for side in range(2):
            community_count = self.sides[side].community_count
            self.copy_initial_matches(
                side,
                get_chunk_start(community_count, chunk_index, chunk_count),
                get_chunk_start(community_count, chunk_index + 1, chunk_count),
            )

    cdef void copy_initial_matches(self, int side, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
        cdef CoverSide cover = self.sides[side]
        cdef Py_ssize_t community, thread_index, match_size
        cdef Match match
        for community in range(begin, end):
            match = self.initial_matches.sides[side].matches[community]
            if match.overlap:
                match_size = get_row_size(self.sides[1 - side].indptr, match.index)
                match.gain = self.compute_gain(get_row_size(cover.indptr, community), match_size, match.overlap)
                cover.matches[community] = match
                if side != self.is_transposed:
                    for thread_index in range(1, self.thread_count):
                        get_column_matches(self, thread_index)[community] = match

    cdef double compute_gain(self, int64_t size, int64_t match_size, int64_t overlap) noexcept nogil:
        return overlap / compute_denominator(self.measure, size, match_size)

    cdef int64_t compute_max_match_size(self, int64_t size, int64_t overlap, double min_gain) noexcept nogil:
        if self.measure == CONTAINMENT or min_gain == 0:
            return MAX_COUNT
        cdef double max_denominator = ROUNDING_MARGIN * overlap / min_gain, max_size = max_denominator
        if self.measure == F1:
            max_size = 2 * max_denominator - size
        elif self.measure == COSINE:
            max_size = max_denominator * max_denominator / size
        return <int64_t>min(max(max_size, 0.0), <double>MAX_COUNT)

    cdef inline void update_pair(self, int thread_index, int32_t row, int32_t column, int32_t overlap) noexcept nogil:
        cdef const CoverSide* rows = &self.sides[self.is_transposed]
        cdef const CoverSide* columns = &self.sides[not self.is_transposed]
        cdef int32_t row_size = get_row_size(rows.indptr, row), column_size = get_row_size(columns.indptr, column)
        cdef Match row_candidate = Match(self.compute_gain(row_size, column_size, overlap), column, overlap)
        cdef Match column_candidate = Match(self.compute_gain(column_size, row_size, overlap), row, overlap)
        update_best_match(rows.matches + row, row_candidate, columns.indptr)
        update_best_match(get_column_matches(self, thread_index) + column, column_candidate, rows.indptr)

    cdef Py_ssize_t add_row(
        self, Py_ssize_t row, const SparseAccumulator* accumulator, int thread_index
    ) noexcept nogil:
        cdef const int32_t* column_indptr = self.sides[not self.is_transposed].indptr
        cdef const Match* row_match = get_row_matches(self) + row
        cdef const Match* column_matches = get_column_matches(self, thread_index)
        # The bound of CONTAINMENT is the integer overlap of the match, so a margin below 1 rejects only ties.
        cdef double margin = 1 - 1e-10 if self.measure == CONTAINMENT else ROUNDING_MARGIN
        cdef double row_size = get_row_size(self.sides[self.is_transposed].indptr, row)
        cdef double column_size, row_bound, column_bound
        cdef SparseAccumulator overlaps = accumulator[0]  # A local copy stays in registers.
        cdef Measure measure = self.measure
        cdef int32_t column, overlap
        cdef Py_ssize_t k
        if self.thread_stride > MAX_CACHED_MATCH_COUNT:
            for k in range(overlaps.candidate_count):
                prefetch(column_indptr + get_candidate_column(&overlaps, k))
                prefetch(column_matches + get_candidate_column(&overlaps, k))
        # Most candidates cannot improve a best match, so test the bounds before update_pair.
        for k in range(overlaps.candidate_count):
            column = get_candidate_column(&overlaps, k)
            overlap, column_size = get_overlap(&overlaps, column), get_row_size(column_indptr, column)
            row_bound = row_match.gain * compute_denominator(measure, row_size, column_size)
            column_bound = column_matches[column].gain * compute_denominator(measure, column_size, row_size)
            if margin * overlap > min(row_bound, column_bound):
                self.update_pair(thread_index, row, column, overlap)
        return overlaps.candidate_count

    cdef void accumulate_matches(self, int side, Py_ssize_t begin, Py_ssize_t end, int thread_index) noexcept nogil:
        cdef SimilaritySums sums = self.sums[2 * thread_index + side]
        cdef Py_ssize_t community
        cdef double size, match_size, jaccard
        cdef Match match
        for community in range(begin, end):
            match, size = self.sides[side].matches[community], get_row_size(self.sides[side].indptr, community)
            if match.gain:
                match_size = get_row_size(self.sides[not side].indptr, match.index)
                jaccard = match.overlap / (size + match_size - match.overlap)
                add_term(&sums.values[0][0], match.gain)
                add_term(&sums.values[0][1], match.gain * size)
                add_term(&sums.values[1][0], jaccard)
                add_term(&sums.values[1][1], jaccard * size)
        self.sums[2 * thread_index + side] = sums

    def count_matches_above(self, bint is_y, double threshold):
        """Return the number of communities whose overlap score with their best match exceeds `threshold`."""
        cdef CoverSide cover = self.sides[is_y], other_cover = self.sides[not is_y]
        cdef Py_ssize_t k, size, match_size, match_count = 0
        cdef Match match
        for k in range(cover.community_count):
            match = cover.matches[k]
            if match.gain:
                size, match_size = get_row_size(cover.indptr, k), get_row_size(other_cover.indptr, match.index)
                match_count += compute_overlap_score(match.overlap, size, match_size) > threshold
        return match_count

    def compute_mean(self, *, bint is_y, bint as_jaccard, bint weighted):
        """Return the mean gain of one cover, or the mean Jaccard index of the same matches."""
        cdef IncidenceMatrix cover = self.y if is_y else self.x
        cdef FixedPointSum total = FixedPointSum(0, 0)
        cdef int thread_index
        for thread_index in range(self.thread_count):
            add_partial_sum(&total, self.sums[2 * thread_index + is_y].values[as_jaccard][weighted])
        return convert_to_double(total) / max(cover.membership_count if weighted else cover.community_count, 1)
