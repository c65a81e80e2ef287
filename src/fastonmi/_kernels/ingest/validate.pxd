from libc.stdint cimport int32_t

from ..core.csr cimport Csr
from ..core.incidence cimport IncidenceMatrix


cdef IncidenceMatrix build_from_inverted_index(
    Csr inverted_index, const int32_t* community_sizes, bint has_one_label_per_node
)
