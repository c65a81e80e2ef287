from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libcpp.vector cimport vector

from ..core.csr cimport Csr, get_row_size
from ..core.incidence cimport IncidenceMatrix
from ..core.parallel cimport ThreadContext
from .histogram cimport CommonFactors, PairHistogram


cdef enum:
    NO_CLASS = -1


cdef struct RowSelection:
    # A submatrix of a CSR matrix whose rows are nodes or classes, each with its communities in ascending order.
    const int32_t* indptr
    const int32_t* communities
    const int32_t* weights  # The number of nodes in each row, or NULL if each row is one node.
    const char* sides  # The side of each community.
    const int32_t* row_indices  # The selected rows.
    Py_ssize_t row_count  # The length of row_indices.
    int32_t community_bound  # Only the communities below this index are selected.
    bint keeps_all_communities  # If false, the communities with one selected row or with all of them are removed.
    int32_t* row_classes  # Unless NULL, receives the class of each selected row, or NO_CLASS if it has no community.


cdef cppclass Problem:
    # A set of nodes, merged into classes, and the communities that distinguish the classes.
    CommonFactors factors
    Py_ssize_t class_count, community_count
    Py_ssize_t max_degrees[2]  # By side.
    vector[int32_t] indptr, communities  # The communities of each class, as CSR.
    vector[int32_t] weights
    vector[char] sides
    vector[int32_t] member_indptr, members  # The classes of each community in ascending order, as CSR.
    # plan_problem sets the remaining fields.
    bint is_all_direct
    vector[char] is_direct  # Whether each class is counted directly, unless is_all_direct is true.
    vector[char] is_masked  # Whether each community has a bit in masks.
    vector[uint32_t] masks  # Word w of class k has the index w * class_count + k.
    Py_ssize_t mask_word_count_x, mask_word_count  # Per class. The words of x precede those of y.


cdef cppclass BuildScratch:
    vector[int32_t] community_map  # Indexed by the communities of the parent. It is all 0 between calls.
    vector[int32_t] parent_communities  # The indices of the nonzero entries of community_map.
    vector[uint32_t] slots
    vector[int64_t] row_hashes
    vector[int32_t] hash_classes  # The latest class for each entry of row_hashes.


cdef int build_problem(
    Problem* problem, RowSelection rows, BuildScratch* scratch, PairHistogram* histogram, ThreadContext* context
) except -1 nogil
cdef Csr build_joint_inverted_index(IncidenceMatrix x, IncidenceMatrix y, char** sides, int workers)
cdef int build_root_problem(Problem* problem, IncidenceMatrix x, IncidenceMatrix y, int workers) except -1


cdef inline int32_t get_degree(Problem* problem, Py_ssize_t class_index) noexcept nogil:
    return get_row_size(problem.indptr.data(), class_index)


cdef inline int32_t get_member_count(Problem* problem, Py_ssize_t community_index) noexcept nogil:
    """Return the number of classes in community."""
    return get_row_size(problem.member_indptr.data(), community_index)


cdef inline RowSelection select_all_nodes(
    Csr inverted_index, const char* sides, const int32_t* node_indices
) noexcept nogil:
    """Return the selection of all rows and columns of inverted_index. node_indices must be 0, 1, 2, ..."""
    return RowSelection(
        indptr=inverted_index.indptr,
        communities=inverted_index.indices,
        weights=NULL,
        sides=sides,
        row_indices=node_indices,
        row_count=inverted_index.row_count,
        community_bound=inverted_index.column_count,
        keeps_all_communities=False,
        row_classes=NULL,
    )


cdef inline Py_ssize_t count_communities_y(Problem* problem, Py_ssize_t class_index) noexcept nogil:
    """Return the number of communities of class_index that have side 1."""
    cdef Py_ssize_t k, community_count = 0
    for k in range(problem.indptr[class_index], problem.indptr[class_index + 1]):
        community_count += problem.sides[problem.communities[k]]
    return community_count
