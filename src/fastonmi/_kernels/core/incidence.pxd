from libc.stdint cimport int32_t, uint64_t

from .csr cimport Csr
from .memory cimport Arena


cdef class IncidenceMatrix(Arena):
    cdef readonly Py_ssize_t community_count, membership_count, node_index_bound, max_community_size
    cdef readonly Py_ssize_t covered_node_count, node_count
    cdef readonly object input_indices, ids, community_names, positions
    cdef const int32_t* indptr  # Community k has indptr[k + 1] - indptr[k] members.
    cdef uint64_t* covered_bitmap
    cdef uint64_t* listed_bitmap
    cdef Csr members, inverted_index  # One of these can be None, so other modules must use the getters.
    cdef bint needs_indptr  # If true, inverted_index has one entry per node, and its indptr is uninitialized.
    cdef Csr get_cached_members(self)
    cdef Csr get_cached_inverted_index(self)
    cdef Csr get_members(self, int workers)
    cdef Csr get_inverted_index(self, int workers)
    cdef int set_communities(self, int32_t* indptr, Py_ssize_t row_count) except -1
    cdef int set_members(self, Csr members) except -1
    cdef int inherit_names(self, IncidenceMatrix source) except -1
    cpdef Py_ssize_t get_min_node_index(self) noexcept
    cdef void count_nodes(self) noexcept


cdef inline bint has_overlap(IncidenceMatrix cover) noexcept:
    """Return whether any node is in more than one community."""
    return cover.membership_count > cover.covered_node_count


cdef inline bint is_label_vector(IncidenceMatrix cover) noexcept:
    """Return whether the inverted index is cached and has exactly one community for each node index."""
    return (
        cover.membership_count == cover.covered_node_count == cover.node_index_bound
        and cover.get_cached_inverted_index() is not None
    )


cdef inline bint is_label_vector_pair(IncidenceMatrix x, IncidenceMatrix y) noexcept:
    """Return whether x and y are label vectors of equal length."""
    return is_label_vector(x) and is_label_vector(y) and x.node_index_bound == y.node_index_bound
