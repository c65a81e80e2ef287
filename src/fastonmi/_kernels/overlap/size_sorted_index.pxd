from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libcpp.atomic cimport atomic

from ..core.csr cimport Csr, get_row_size
from ..core.parallel cimport Job


cdef enum:
    RANK_BLOCK_SIZE = 256


cdef struct RankBlock:
    int32_t size  # Of every community in the block, or 0 if their sizes differ.
    int32_t member_offset


cdef class SizeSortedIndex(Job):
    cdef Csr members  # Indexed by rank.
    cdef Csr posting_lists  # For each node, the ranks of its communities in ascending order.
    cdef int32_t* community_indices  # For each rank, the index in the original cover.
    cdef uint64_t* packed_signatures  # Indexed by rank.
    cdef int32_t* first_rank_by_size
    cdef RankBlock* rank_blocks  # A summary of members.indptr that stays in the cache.
    cdef int64_t max_size
    cdef bint has_skewed_degrees
    # An optional hash table of the communities. A slot is 0, or has a hash tag in the high half and a rank in the low.
    cdef atomic[uint64_t]* slots
    cdef Py_ssize_t slot_count
    cdef void insert_community(self, uint64_t community_hash, int32_t rank) noexcept nogil
    cdef int32_t find_community(self, uint64_t community_hash) noexcept nogil


cdef inline int32_t get_first_rank(SizeSortedIndex index, int64_t min_size) noexcept nogil:
    """Return the lowest rank whose community has at least `min_size` members."""
    return index.first_rank_by_size[min(min_size, index.max_size + 1)]


cdef inline int32_t get_size(SizeSortedIndex index, uint32_t rank) noexcept nogil:
    return index.rank_blocks[rank // RANK_BLOCK_SIZE].size or get_row_size(index.members.indptr, rank)


cdef inline const int32_t* get_members(SizeSortedIndex index, uint32_t rank) noexcept nogil:
    cdef RankBlock block = index.rank_blocks[rank // RANK_BLOCK_SIZE]
    if block.size:
        return index.members.indices + block.member_offset + rank % RANK_BLOCK_SIZE * block.size
    return index.members.indices + index.members.indptr[rank]


cdef inline Py_ssize_t get_home_slot(uint64_t community_hash, Py_ssize_t slot_count) noexcept nogil:
    return <uint64_t><uint32_t>community_hash * slot_count >> 32
