"""Restricts a cover to the nodes in a bitmap."""

from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy

from ..core.bitmap cimport count_shared_bits, count_trailing_zeros, get_word_count, has_bit
from ..core.csr cimport Csr, allocate_csr, get_row_size
from ..core.incidence cimport IncidenceMatrix, has_overlap
from ..core.memory cimport Arena
from ..core.parallel cimport ThreadContext, check_interrupt, create_serial_context
from .validate cimport build_from_inverted_index


cdef uint64_t* intersect_bitmaps(
    Arena arena, const uint64_t* bitmap, const uint64_t[::1] node_mask, Py_ssize_t word_count
) except NULL:
    cdef uint64_t* intersection = <uint64_t*>arena.allocate_zeros(word_count * sizeof(uint64_t))
    cdef Py_ssize_t k
    for k in range(min(word_count, node_mask.shape[0])):
        intersection[k] = bitmap[k] & node_mask[k]
    return intersection


def restrict_cover(
    IncidenceMatrix cover not None, const uint64_t[::1] node_mask not None, bint use_inverted_index, int workers
):
    """Return cover restricted to node_mask, with unchanged node indices. Return cover itself if no node is removed.

    If use_inverted_index is true, the inverted index is filtered instead of the member lists. This avoids repeating
    the transposition for a cover that is reused.
    """
    cdef Py_ssize_t word_count = get_word_count(cover.node_index_bound)
    if count_shared_bits(cover.listed_bitmap, &node_mask[0], min(word_count, node_mask.shape[0])) == cover.node_count:
        return cover
    cdef Arena bitmap_arena = Arena()
    cdef uint64_t* covered_bitmap = intersect_bitmaps(bitmap_arena, cover.covered_bitmap, node_mask, word_count)
    cdef IncidenceMatrix result
    if use_inverted_index or cover.get_cached_members() is None:
        result = filter_inverted_index(cover, covered_bitmap, workers)
    else:
        result = IncidenceMatrix.__new__(IncidenceMatrix)
        result.set_members(filter_members(cover.get_cached_members(), covered_bitmap))
    result.blocks.append(bitmap_arena)
    result.covered_bitmap = covered_bitmap
    result.listed_bitmap = intersect_bitmaps(bitmap_arena, cover.listed_bitmap, node_mask, word_count)
    result.count_nodes()
    result.ids, result.positions = cover.ids, cover.positions
    result.inherit_names(cover)
    return result


cdef Csr filter_members(Csr members, const uint64_t* node_mask):
    cdef Csr result = allocate_csr(members.row_count, members.nnz, members.column_count)
    cdef const int32_t* indptr = members.indptr
    cdef const int32_t* nodes = members.indices
    cdef int32_t* output = result.indices
    cdef Py_ssize_t row_index, k, nnz = 0
    cdef ThreadContext context = create_serial_context()
    with nogil:
        for row_index in range(members.row_count):
            result.indptr[row_index] = nnz
            for k in range(indptr[row_index], indptr[row_index + 1]):
                output[nnz] = nodes[k]
                nnz += has_bit(node_mask, nodes[k])
            check_interrupt(&context, indptr[row_index + 1] - indptr[row_index])
    result.nnz = nnz
    result.write_padding()
    return result


cdef IncidenceMatrix filter_inverted_index(IncidenceMatrix cover, const uint64_t* node_mask, int workers):
    """Return cover without the nodes outside node_mask. The rows between two removed nodes are copied as one block."""
    cdef Csr source = cover.get_inverted_index(workers)
    cdef Csr target = allocate_csr(source.row_count, source.nnz, source.column_count)
    cdef Arena scratch = Arena()
    cdef int32_t* community_sizes = <int32_t*>scratch.allocate(cover.community_count * sizeof(int32_t))
    cdef Py_ssize_t k, word_index, node_index, start_row = 0
    cdef int32_t removed_nnz = 0
    cdef uint64_t removed_bits
    cdef ThreadContext context = create_serial_context()
    with nogil:
        for k in range(cover.community_count):
            community_sizes[k] = get_row_size(cover.indptr, k)
        for word_index in range(get_word_count(cover.node_index_bound)):
            removed_bits = cover.covered_bitmap[word_index] & ~node_mask[word_index]
            while removed_bits:
                node_index = 64 * word_index + count_trailing_zeros(removed_bits)
                copy_rows(source, target, start_row, node_index, removed_nnz)
                for k in range(source.indptr[node_index], source.indptr[node_index + 1]):
                    community_sizes[source.indices[k]] -= 1
                start_row = node_index + 1
                removed_nnz += get_row_size(source.indptr, node_index)
                removed_bits &= removed_bits - 1
            check_interrupt(&context, 64)
        copy_rows(source, target, start_row, source.row_count, removed_nnz)
    target.nnz -= removed_nnz
    target.write_padding()
    return build_from_inverted_index(target, community_sizes, False)


cdef inline void copy_rows(
    Csr source, Csr target, Py_ssize_t start_row, Py_ssize_t end_row, int32_t removed_nnz
) noexcept nogil:
    """Copy the rows [start_row, end_row) with offsets reduced by removed_nnz, and set target.indptr[end_row]."""
    cdef const int32_t* source_indptr = source.indptr
    cdef int32_t* target_indptr = target.indptr
    cdef Py_ssize_t row_index, nnz = source_indptr[end_row] - source_indptr[start_row]
    for row_index in range(start_row, end_row + 1):
        target_indptr[row_index] = source_indptr[row_index] - removed_nnz
    memcpy(target.indices + target_indptr[start_row], source.indices + source_indptr[start_row], nnz * sizeof(int32_t))


def select_labels(IncidenceMatrix cover not None, const uint64_t[::1] node_mask not None, int workers):
    """Return the label vector of the covered nodes in node_mask, reindexed from 0. cover must have no overlap."""
    if has_overlap(cover):
        raise ValueError(
            f"cover must have no overlap; got {cover.membership_count} memberships for {cover.covered_node_count} nodes"
        )
    cdef Py_ssize_t word_count = min(get_word_count(cover.node_index_bound), node_mask.shape[0])
    cdef Py_ssize_t node_count = count_shared_bits(cover.covered_bitmap, &node_mask[0], word_count)
    cdef Csr source = cover.get_inverted_index(workers)
    cdef Csr target = allocate_csr(node_count, node_count, cover.community_count)
    cdef Arena scratch = Arena()
    cdef int32_t* community_sizes = <int32_t*>scratch.allocate_zeros((cover.community_count + 1) * sizeof(int32_t))
    cdef const int32_t* indptr = source.indptr
    cdef const int32_t* labels = source.indices
    cdef int32_t* output = target.indices
    cdef Py_ssize_t k, output_offset = 0
    cdef int32_t label
    cdef uint64_t word
    with nogil:
        for k in range(word_count):
            word = cover.covered_bitmap[k] & node_mask[k]
            while word:
                output[output_offset] = label = labels[indptr[64 * k + count_trailing_zeros(word)]]
                community_sizes[label] += 1
                output_offset += 1
                word &= word - 1
    cdef IncidenceMatrix result = build_from_inverted_index(target, community_sizes, True)
    result.inherit_names(cover)
    return result
