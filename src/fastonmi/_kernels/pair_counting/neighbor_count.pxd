from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.vector cimport vector

from ..core.parallel cimport ThreadContext
from .direct_count cimport DirectCountScratch
from .histogram cimport CommonFactors
from .neighbor_sums cimport NeighborSums
from .subproblem cimport Problem


cdef enum:
    TERM_TABLE_WIDTH = 32


cdef cppclass TermTable:
    # The terms for one pair of split counts and for shared counts below TERM_TABLE_WIDTH, computed on first use.
    vector[NeighborSums] terms
    uint64_t is_cached[TERM_TABLE_WIDTH]  # Indexed by shared_y, with one bit per value of shared_x.


cdef cppclass MemberLists:
    vector[int32_t] indptr, members  # A subset of the classes of each community, as CSR.


cdef cppclass NeighborScratch:
    DirectCountScratch direct_scratch
    vector[TermTable] term_tables  # Indexed by both split counts.


cdef int add_terms(
    NeighborSums* sums,
    const CommonFactors* factors,
    int64_t shared_x,
    int64_t shared_y,
    uint64_t node_count,
    NeighborScratch* scratch,
) except -1 nogil
cdef int build_direct_member_lists(Problem* problem, MemberLists* lists, ThreadContext* context) except -1 nogil
cdef int add_direct_neighbors(
    NeighborSums* sums,
    Problem* problem,
    int32_t class_index,
    MemberLists* direct_lists,
    NeighborScratch* scratch,
    ThreadContext* context,
) except -1 nogil
