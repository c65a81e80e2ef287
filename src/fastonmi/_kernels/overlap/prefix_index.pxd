from libc.stdint cimport int32_t

from ..core.csr cimport Csr
from ..core.memory cimport Arena


cdef class PrefixIndex(Arena):
    cdef Py_ssize_t node_count  # An upper bound for the node indices of the rows and the columns.
    cdef int32_t* nodes_by_rank  # Only the nodes that are in a row have a rank.
    cdef Csr row_ranks  # The ranks of the members of each row, in ascending order.
    cdef Csr candidates  # The columns that have min_overlap members in the union of the rows, by ascending size.
    cdef int32_t* column_indices  # For each candidate, its index among the columns.
    cdef Csr postings  # For each rank, the candidates whose prefix contains that node, in ascending order.


cdef PrefixIndex build_prefix_index(Csr rows, Csr columns, const int32_t* min_overlap_by_size, int workers)
