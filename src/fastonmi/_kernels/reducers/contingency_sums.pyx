"""A reducer that sums over the contingency table of two partitions without storing the table."""

cimport cython
from libc.stdint cimport int64_t

from ..core.csr cimport get_row_size
from ..core.fixed_point cimport FixedPointSum, add_partial_sum, add_term, convert_to_double
from ..core.incidence cimport IncidenceMatrix
from .base cimport Reducer, SparseAccumulator, get_candidate_column, get_overlap
from .entropy cimport compute_entropy_term

cdef enum:
    TERM_CACHE_SIZE = 64  # Most cells of a large contingency table have a smaller overlap than this.


cdef struct PartitionSums:
    FixedPointSum entropy
    int64_t pair_count
    char[40] cache_line_padding


@cython.final
cdef class ContingencySumReducer(Reducer):
    """Computes the entropy and the number of intra-community node pairs of x, of y and of their joint partition.

    The entropies are in nats, multiplied by n.
    """

    cdef readonly double entropy_x, entropy_y, joint_entropy
    cdef int64_t n
    cdef double[TERM_CACHE_SIZE] cached_entropy_terms
    cdef PartitionSums* joint_sums  # One element per thread. merge_results accumulates them into element 0.
    cdef PartitionSums sums_x, sums_y

    def __init__(self, IncidenceMatrix x not None, IncidenceMatrix y not None):
        self.x, self.y, self.n = x, y, max(x.membership_count, y.membership_count)

    cdef int allocate_buffers(self) except -1:
        self.joint_sums = <PartitionSums*>self.allocate_zeros(self.thread_count * sizeof(PartitionSums))
        return 0

    cdef void initialize_chunk(self, Py_ssize_t chunk_index, Py_ssize_t chunk_count) noexcept nogil:
        cdef Py_ssize_t k
        if chunk_index != 0:
            return
        for k in range(min(TERM_CACHE_SIZE, max(self.x.max_community_size, self.y.max_community_size) + 1)):
            self.cached_entropy_terms[k] = compute_entropy_term(k, self.n)
        for k in range(self.x.community_count):
            self.add_community(&self.sums_x, get_row_size(self.x.indptr, k))
        for k in range(self.y.community_count):
            self.add_community(&self.sums_y, get_row_size(self.y.indptr, k))

    cdef inline void add_community(self, PartitionSums* sums, int64_t size) noexcept nogil:
        add_term(
            &sums.entropy,
            self.cached_entropy_terms[size] if size < TERM_CACHE_SIZE else compute_entropy_term(size, self.n),
        )
        sums.pair_count += size * (size - 1) // 2

    cdef Py_ssize_t add_row(
        self, Py_ssize_t row_index, const SparseAccumulator* overlaps, int thread_index
    ) noexcept nogil:
        cdef Py_ssize_t k
        for k in range(overlaps.candidate_count):
            self.add_community(self.joint_sums + thread_index, get_overlap(overlaps, get_candidate_column(overlaps, k)))
        return overlaps.candidate_count

    cdef void merge_results(self) noexcept nogil:
        cdef Py_ssize_t thread_index
        for thread_index in range(1, self.thread_count):
            add_partial_sum(&self.joint_sums[0].entropy, self.joint_sums[thread_index].entropy)
            self.joint_sums[0].pair_count += self.joint_sums[thread_index].pair_count
        self.entropy_x, self.entropy_y = convert_to_double(self.sums_x.entropy), convert_to_double(self.sums_y.entropy)
        self.joint_entropy = convert_to_double(self.joint_sums[0].entropy)

    def get_pair_counts(self):
        """Return the numbers of node pairs that share a community in x, in y, and in both partitions."""
        return self.sums_x.pair_count, self.sums_y.pair_count, self.joint_sums[0].pair_count
