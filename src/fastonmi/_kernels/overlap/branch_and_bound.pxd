from ..core.parallel cimport ThreadContext
from ..reducers.best_match cimport BestMatchReducer
from .row_search cimport RowSearch
from .size_sorted_index cimport SizeSortedIndex


cdef bint search_with_branch_and_bound(
    RowSearch* search, BestMatchReducer reducer, SizeSortedIndex index, double budget, ThreadContext* context
) except -1 nogil
