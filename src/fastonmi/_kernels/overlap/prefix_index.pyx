"""Indexes one set of communities, the columns, to find those that have a minimum overlap with each of the rows.

Nodes are ranked by ascending degree among the rows. The prefix of a column is its size - min_overlap + 1 members of
lowest rank. If a row and a column share min_overlap nodes, the shared node of lowest rank is in that prefix. Nodes of
high degree are in few prefixes, so their posting lists are short.
"""

from libc.stdint cimport uint64_t

from ..core.bitmap cimport get_word_count, set_bits
from ..core.csr cimport allocate_csr, get_row_size
from ..core.parallel cimport ThreadContext, check_interrupt, create_serial_context, get_thread_count
from ..core.size_sort cimport argsort_rows_by_size
from ..core.transpose cimport transpose_csr
from .base cimport count_members_in_bitmap
from .prefix_filter cimport extract_prefixes


cdef class PrefixIndex(Arena):
    """The result of build_prefix_index."""


cdef Py_ssize_t rank_nodes(PrefixIndex index, Csr rows, int32_t* node_ranks) except -1:
    """Set node_ranks and index.nodes_by_rank, and return the number of nodes that are in a row.

    The other nodes get distinct negative ranks, since extract_prefixes requires distinct values.
    """
    cdef Csr degree_offsets = allocate_csr(min(rows.nnz, index.node_count), 0, 0)  # Only its indptr is used.
    cdef int32_t* nodes = <int32_t*>degree_offsets.allocate((degree_offsets.row_count + 1) * sizeof(int32_t))
    cdef Py_ssize_t row, node, k, rank_count = 0
    cdef ThreadContext context = create_serial_context()
    with nogil:
        for node in range(index.node_count):
            node_ranks[node] = ~node
        for row in range(rows.row_count):  # This loop stores the degree of each member in node_ranks.
            for k in range(rows.indptr[row], rows.indptr[row + 1]):
                node = rows.indices[k]
                nodes[rank_count] = node
                rank_count += node_ranks[node] < 0
                node_ranks[node] = max(node_ranks[node], 0) + 1
            check_interrupt(&context, get_row_size(rows.indptr, row))
        degree_offsets.row_count, degree_offsets.indptr[0] = rank_count, 0
        for k in range(rank_count):
            degree_offsets.indptr[k + 1] = degree_offsets.indptr[k] + node_ranks[nodes[k]]
    index.nodes_by_rank = <int32_t*>index.allocate(rank_count * sizeof(int32_t))
    argsort_rows_by_size(degree_offsets, index.nodes_by_rank, 1)
    with nogil:
        for k in range(rank_count):
            node = nodes[index.nodes_by_rank[k]]
            index.nodes_by_rank[k], node_ranks[node] = node, k
    return rank_count


cdef Py_ssize_t select_candidates(
    PrefixIndex index, Py_ssize_t rank_count, Csr columns, const int32_t* min_overlap_by_size
) except -1:
    """Set index.column_indices, and return the number of candidates."""
    cdef Arena scratch = Arena()
    cdef uint64_t* bitmap = <uint64_t*>scratch.allocate_zeros(get_word_count(index.node_count) * sizeof(uint64_t))
    cdef char* is_candidate = <char*>scratch.allocate(columns.row_count)
    cdef Py_ssize_t k, size, max_overlap, candidate_count = 0
    cdef ThreadContext context = create_serial_context()
    index.column_indices = <int32_t*>index.allocate(columns.row_count * sizeof(int32_t))
    argsort_rows_by_size(columns, index.column_indices, 1)
    with nogil:
        set_bits(bitmap, index.nodes_by_rank, rank_count)
        for k in range(columns.row_count):
            size = get_row_size(columns.indptr, k)
            max_overlap = count_members_in_bitmap(bitmap, columns.indices + columns.indptr[k], size)
            is_candidate[k] = max_overlap >= min_overlap_by_size[size]
            check_interrupt(&context, size)
        for k in range(columns.row_count):
            index.column_indices[candidate_count] = index.column_indices[k]
            candidate_count += is_candidate[index.column_indices[k]]
    return candidate_count


cdef Csr build_postings(
    Csr candidates, const int32_t* min_overlap_by_size, const int32_t* node_ranks, Py_ssize_t rank_count, int workers
):
    cdef Arena scratch = Arena()
    cdef Py_ssize_t k, size
    cdef Py_ssize_t max_size = get_row_size(candidates.indptr, max(candidates.row_count - 1, 0))
    cdef int32_t* prefix_length_by_size = <int32_t*>scratch.allocate((max_size + 1) * sizeof(int32_t))
    cdef int32_t* candidate_range = <int32_t*>scratch.allocate(candidates.row_count * sizeof(int32_t))
    for k in range(candidates.row_count):
        size = get_row_size(candidates.indptr, k)
        candidate_range[k], prefix_length_by_size[size] = k, size - min_overlap_by_size[size] + 1
    cdef int thread_count = get_thread_count(5.0 * candidates.nnz, workers)
    cdef Csr prefixes = extract_prefixes(
        candidates, candidate_range, candidates.row_count, prefix_length_by_size, node_ranks, rank_count, thread_count
    )
    with nogil:
        prefixes.drop_negative_indices()
    return transpose_csr(prefixes, workers)


cdef PrefixIndex build_prefix_index(Csr rows, Csr columns, const int32_t* min_overlap_by_size, int workers):
    """Return the index of columns. min_overlap_by_size must be positive for the size of each column."""
    cdef PrefixIndex index = PrefixIndex()
    cdef Arena scratch = Arena()
    index.node_count = max(rows.column_count, columns.column_count)
    cdef int32_t* node_ranks = <int32_t*>scratch.allocate(index.node_count * sizeof(int32_t))
    cdef Py_ssize_t rank_count = rank_nodes(index, rows, node_ranks)
    # Transposing twice sorts each row in linear time.
    index.row_ranks = transpose_csr(transpose_csr(rows.map_indices(node_ranks, rank_count), workers), workers)
    cdef Py_ssize_t candidate_count = select_candidates(index, rank_count, columns, min_overlap_by_size)
    index.candidates = columns.select_rows(index.column_indices, candidate_count)
    index.postings = build_postings(index.candidates, min_overlap_by_size, node_ranks, rank_count, workers)
    return index
