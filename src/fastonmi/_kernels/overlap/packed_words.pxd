from libc.stdint cimport int32_t, uint32_t

from ..core.csr cimport Csr
from ..core.incidence cimport IncidenceMatrix
from .inverted_index cimport InvertedIndexCounter


cdef class PackedWordCounter(InvertedIndexCounter):
    # The indices of row_members and the rows of inverted_index are words instead of nodes.
    cdef uint32_t* row_masks  # Parallel to row_members.indices.
    cdef uint32_t* column_masks  # Parallel to inverted_index.indices.
    cdef double pack_covers(self, int workers) except -1
    cdef Csr pack_rows(self, Csr members, const int32_t* bit_indices, Py_ssize_t word_count, uint32_t** masks)


cdef inline double estimate_packing_cost(IncidenceMatrix x, IncidenceMatrix y) noexcept:
    """Return the nanoseconds of pack_covers."""
    return 4.5 * (x.membership_count + y.membership_count) + 90.0 * (x.community_count + y.community_count)
