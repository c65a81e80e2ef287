from libc.stdint cimport int32_t, uint64_t

from ..core.bitmap cimport has_bit
from ..core.csr cimport Csr
from ..core.hash_table cimport hash_index
from ..core.incidence cimport IncidenceMatrix
from ..core.parallel cimport Job
from ..reducers.base cimport Reducer


cdef class OverlapCounter(Job):
    cdef Reducer reducer
    cdef IncidenceMatrix rows, columns
    cdef OverlapCounter prerequisite  # A counter that the planner runs first on the same reducer, or None.
    cdef int prepare_buffers(self, int workers) except -1


cdef inline double estimate_members_cost(IncidenceMatrix cover) noexcept:
    """Return the nanoseconds of cover.get_members, which transposes a cover that has only an inverted index."""
    return 3.0 * cover.membership_count if cover.get_cached_members() is None else 0


cdef inline bint is_within_memory_budget(double word_count, IncidenceMatrix x, IncidenceMatrix y) noexcept:
    """Return whether a buffer of `word_count` words keeps memory linear in the size of the input."""
    return word_count <= x.membership_count + y.membership_count + 4096


cdef inline Py_ssize_t sample_index(uint64_t seed, Py_ssize_t length) noexcept nogil:
    """Return a pseudorandom index below `length`, which must fit in 32 bits."""
    return (hash_index(seed) >> 32) * length >> 32


cdef inline int32_t count_members_in_bitmap(
    const uint64_t* bitmap, const int32_t* members, Py_ssize_t member_count
) noexcept nogil:
    cdef Py_ssize_t k
    cdef int32_t overlap = 0
    for k in range(member_count):
        overlap += has_bit(bitmap, members[k])
    return overlap


cdef inline uint64_t hash_members(Csr members, Py_ssize_t row) noexcept nogil:
    """Return a hash of a row that does not depend on the order of its members."""
    cdef uint64_t row_hash = 0
    cdef Py_ssize_t k
    for k in range(members.indptr[row], members.indptr[row + 1]):
        row_hash += hash_index(members.indices[k])
    return row_hash
