"""An inverted index whose posting lists are sorted by community size, for the best-match searches."""

cimport cython

from ..core.bitmap cimport prefetch
from ..core.csr cimport get_task_start_row
from ..core.parallel cimport ThreadContext, check_interrupt, get_thread_count
from ..core.size_sort cimport count_smaller_rows, sort_rows_by_size
from ..core.transpose cimport transpose_csr
from .base cimport hash_members, sample_index
from .signature cimport compute_packed_signature

cdef enum:
    SKEW_SAMPLE_COUNT = 256
    MIN_DEGREE_SKEW = 16
    MIN_HASHED_MEAN_DEGREE = 3
    HASH_BLOCK_SIZE = 16  # The slots of this many communities are prefetched together.


cdef inline uint64_t get_hash_tag(uint64_t community_hash) noexcept nogil:
    """Return the high half of the hash, with one bit set so that an occupied slot is not 0."""
    return (community_hash >> 32 | 1) << 32


cdef double estimate_degree_skew(Csr members, Csr posting_lists) noexcept:
    """Return the mean degree of the node of a random membership, divided by that of a random node."""
    cdef Py_ssize_t seed, degree_sum = 0
    if not members.nnz:
        return 0
    for seed in range(SKEW_SAMPLE_COUNT):
        degree_sum += get_row_size(posting_lists.indptr, members.indices[sample_index(seed, members.nnz)])
    return <double>degree_sum / SKEW_SAMPLE_COUNT * posting_lists.row_count / members.nnz


cdef bint has_high_mean_degree(Csr posting_lists) noexcept:
    cdef Py_ssize_t node, covered_node_count = 0
    for node in range(posting_lists.row_count):
        covered_node_count += get_row_size(posting_lists.indptr, node) > 0
    return posting_lists.nnz > MIN_HASHED_MEAN_DEGREE * covered_node_count


@cython.final
cdef class SizeSortedIndex(Job):
    """Identifies each community by its rank in the order of size and then index.

    A range of sizes is thus a range of ranks, and the most frequently counted communities are adjacent.
    """

    def __init__(self, Csr members not None, bint can_match_equal_rows, int workers):
        cdef Py_ssize_t size, rank = 0, community_count = members.row_count
        self.community_indices = <int32_t*>self.allocate(community_count * sizeof(int32_t))
        self.members = sort_rows_by_size(members, self.community_indices, workers)
        self.max_size = get_row_size(self.members.indptr, community_count - 1) if community_count else 0
        self.first_rank_by_size = <int32_t*>self.allocate((self.max_size + 2) * sizeof(int32_t))
        for size in range(self.max_size + 2):
            if rank < community_count and get_row_size(self.members.indptr, rank) < size:
                rank = count_smaller_rows(members.indptr, self.community_indices, community_count, size)
            self.first_rank_by_size[size] = rank
        self.rank_blocks = <RankBlock*>self.allocate((community_count // RANK_BLOCK_SIZE + 1) * sizeof(RankBlock))
        for rank in range(0, community_count, RANK_BLOCK_SIZE):
            size = get_row_size(self.members.indptr, rank)
            if size != get_row_size(self.members.indptr, min(rank + RANK_BLOCK_SIZE, community_count) - 1):
                size = 0
            self.rank_blocks[rank // RANK_BLOCK_SIZE] = RankBlock(size, self.members.indptr[rank])
        self.packed_signatures = <uint64_t*>self.allocate(community_count * sizeof(uint64_t))
        self.posting_lists = transpose_csr(self.members, workers)
        self.has_skewed_degrees = estimate_degree_skew(self.members, self.posting_lists) > MIN_DEGREE_SKEW
        # A search is faster than hashing if there are no hubs, or if most rows have a member of low degree.
        if can_match_equal_rows and self.has_skewed_degrees and has_high_mean_degree(self.posting_lists):
            self.slot_count = community_count + community_count // 2 + 1
            self.slots = <atomic[uint64_t]*>self.allocate_zeros(self.slot_count * sizeof(uint64_t))
        self.thread_count = get_thread_count(members.nnz + 4.0 * community_count, workers)
        self.task_count = self.get_uneven_task_count()
        self.run_phases()

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        cdef Py_ssize_t rank, block_start = get_task_start_row(self.members, task_index, self.task_count)
        cdef Py_ssize_t block_end, end = get_task_start_row(self.members, task_index + 1, self.task_count)
        cdef uint64_t[HASH_BLOCK_SIZE] hashes
        while block_start < end:
            block_end = min(block_start + HASH_BLOCK_SIZE, end)
            for rank in range(block_start, block_end):
                self.packed_signatures[rank] = compute_packed_signature(self.members, rank)
                if self.slot_count:
                    hashes[rank - block_start] = hash_members(self.members, rank)
                    prefetch(self.slots + get_home_slot(hashes[rank - block_start], self.slot_count))
            if self.slot_count:
                for rank in range(block_start, block_end):
                    self.insert_community(hashes[rank - block_start], rank)
            check_interrupt(context, self.members.indptr[block_end] - self.members.indptr[block_start])
            block_start = block_end
        return 0

    cdef void insert_community(self, uint64_t community_hash, int32_t rank) noexcept nogil:
        """Store `rank`, unless a lower rank has the same tag, so that the order of insertion has no effect."""
        cdef uint64_t entry = get_hash_tag(community_hash) | rank, current_entry = 0
        cdef Py_ssize_t slot = get_home_slot(community_hash, self.slot_count)
        while not self.slots[slot].compare_exchange_strong(current_entry, entry):
            if current_entry >> 32 != entry >> 32:
                slot, current_entry = slot + 1 if slot + 1 < self.slot_count else 0, 0
            elif current_entry < entry:
                return

    cdef int32_t find_community(self, uint64_t community_hash) noexcept nogil:
        """Return the lowest rank with the tag of this hash, or -1. The caller must compare the members."""
        cdef Py_ssize_t slot = get_home_slot(community_hash, self.slot_count)
        cdef uint64_t entry = self.slots[slot].load()
        while entry and entry >> 32 != get_hash_tag(community_hash) >> 32:
            slot = slot + 1 if slot + 1 < self.slot_count else 0
            entry = self.slots[slot].load()
        return <int32_t>entry if entry else -1
