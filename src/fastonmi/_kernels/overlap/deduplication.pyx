"""Finds the duplicate communities of a cover, so that each is counted once."""

cimport cython
from libc.stdint cimport int64_t, uint64_t

from ..core.bitmap cimport clear_bitmap, get_word_count, set_bits
from ..core.csr cimport Csr, get_row_size
from ..core.parallel cimport ThreadContext, check_interrupt, create_serial_context
from ..ingest.factorize cimport factorize_integers
from ..reducers.best_match cimport Match
from .base cimport count_members_in_bitmap, hash_members


cdef bint has_equal_members(Csr members, Py_ssize_t row, Py_ssize_t other_row, uint64_t* zero_bitmap) noexcept nogil:
    cdef const int32_t* row_members = members.indices + members.indptr[row]
    cdef Py_ssize_t overlap, size = get_row_size(members.indptr, row)
    if size != get_row_size(members.indptr, other_row):
        return False
    set_bits(zero_bitmap, row_members, size)
    overlap = count_members_in_bitmap(zero_bitmap, members.indices + members.indptr[other_row], size)
    clear_bitmap(zero_bitmap, row_members, size)
    return overlap == size


cdef int find_first_occurrences(Csr members, int32_t* first_rows) except -1:
    """Write for each row the index of the first row with the same members."""
    cdef Arena scratch = Arena()
    cdef int64_t* hashes = <int64_t*>scratch.allocate(2 * members.row_count * sizeof(int64_t))
    # Unequal rows with one hash form a linked list. Its links reuse `hashes` after the factorization.
    cdef int32_t* list_heads = <int32_t*>scratch.allocate(members.row_count * sizeof(int32_t))
    cdef int32_t* next_rows = <int32_t*>hashes
    cdef uint64_t* bitmap = <uint64_t*>scratch.allocate_zeros(get_word_count(members.column_count) * sizeof(uint64_t))
    cdef Py_ssize_t row, first_row, bucket, bucket_count = 0
    cdef ThreadContext context = create_serial_context()
    with nogil:
        for row in range(members.row_count):
            hashes[row] = hash_members(members, row)
            check_interrupt(&context, get_row_size(members.indptr, row))
    factorize_integers(hashes, members.row_count, first_rows, hashes + members.row_count)
    with nogil:
        for row in range(members.row_count):
            bucket = first_rows[row]
            if bucket == bucket_count:
                list_heads[bucket] = -1
                bucket_count += 1
            first_row = list_heads[bucket]
            while first_row >= 0 and not has_equal_members(members, first_row, row, bitmap):
                first_row = next_rows[first_row]
            if first_row < 0:
                next_rows[row] = list_heads[bucket]
                list_heads[bucket] = first_row = row
            first_rows[row] = first_row
            check_interrupt(&context, get_row_size(members.indptr, row))
    return 0


@cython.final
cdef class UniqueCommunities(Arena):
    def __init__(self, IncidenceMatrix cover, int workers):
        cdef Csr members = cover.get_members(workers)
        cdef Py_ssize_t row, unique_count = 0
        self.inverse_indices = <int32_t*>self.allocate(members.row_count * sizeof(int32_t))
        self.first_indices = <int32_t*>self.allocate(members.row_count * sizeof(int32_t))
        find_first_occurrences(members, self.inverse_indices)
        for row in range(members.row_count):
            if self.inverse_indices[row] == row:
                self.inverse_indices[row], self.first_indices[unique_count] = unique_count, row
                unique_count += 1
            else:
                self.inverse_indices[row] = self.inverse_indices[self.inverse_indices[row]]
        self.cover = cover
        if unique_count < members.row_count:
            self.cover = IncidenceMatrix.__new__(IncidenceMatrix)
            self.cover.set_members(members.select_rows(self.first_indices, unique_count))
            self.cover.covered_node_count = cover.covered_node_count


@cython.final
cdef class MatchBroadcast(OverlapCounter):
    """Copies the best match of each unique community to all of its duplicates."""

    def __init__(self, BestMatchReducer unique_reducer, UniqueCommunities unique_x, UniqueCommunities unique_y):
        self.unique_reducer, self.unique_x, self.unique_y = unique_reducer, unique_x, unique_y

    cdef int prepare_buffers(self, int workers) except -1:
        (<BestMatchReducer>self.reducer).is_side_skipped = self.unique_reducer.is_side_skipped
        self.thread_count = 1
        return 0

    cdef int run_task(self, Py_ssize_t task_index, ThreadContext* context) except -1 nogil:
        copy_matches(self.unique_reducer, <BestMatchReducer>self.reducer, 0, self.unique_x, self.unique_y)
        copy_matches(self.unique_reducer, <BestMatchReducer>self.reducer, 1, self.unique_y, self.unique_x)
        return 0


cdef void copy_matches(
    BestMatchReducer source, BestMatchReducer target, int side, UniqueCommunities cover, UniqueCommunities other_cover
) noexcept nogil:
    cdef Py_ssize_t community
    cdef Match match
    for community in range(target.sides[side].community_count):
        match = source.sides[side].matches[cover.inverse_indices[community]]
        if match.gain:
            match.index = other_cover.first_indices[match.index]
            target.sides[side].matches[community] = match


def write_first_occurrences(IncidenceMatrix cover not None, int32_t[::1] first_indices not None, int workers):
    """Write to first_indices, for each community of cover, the index of the first community with the same members."""
    if first_indices.shape[0] != cover.community_count:
        raise ValueError(
            f"first_indices must have {cover.community_count} entries; got {first_indices.shape[0]} entries"
        )
    if cover.community_count:
        find_first_occurrences(cover.get_members(workers), &first_indices[0])
