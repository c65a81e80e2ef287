from ..core.parallel cimport ThreadContext
from ..reducers.best_match cimport BestMatchReducer
from .row_search cimport RowSearch
from .size_sorted_index cimport SizeSortedIndex


cdef bint scan_with_max_score(
    RowSearch* search, BestMatchReducer reducer, SizeSortedIndex index, bint stops_at_hub, ThreadContext* context
) except -1 nogil
