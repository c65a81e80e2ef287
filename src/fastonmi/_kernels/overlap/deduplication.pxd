from libc.stdint cimport int32_t

from ..core.incidence cimport IncidenceMatrix
from ..core.memory cimport Arena
from ..reducers.best_match cimport BestMatchReducer
from .base cimport OverlapCounter


cdef class UniqueCommunities(Arena):
    cdef IncidenceMatrix cover  # The first occurrence of each community, which also has priority in a tie.
    cdef int32_t* first_indices  # For each unique community, its index in the original cover.
    cdef int32_t* inverse_indices  # For each original community, its index in `cover`.


cdef class MatchBroadcast(OverlapCounter):
    cdef UniqueCommunities unique_x, unique_y
    cdef BestMatchReducer unique_reducer


cdef inline double estimate_hashing_cost(IncidenceMatrix x, IncidenceMatrix y) noexcept:
    return 1.5 * (x.membership_count + y.membership_count) + 30.0 * (x.community_count + y.community_count)
