from ..core.incidence cimport IncidenceMatrix
from ..reducers.base cimport Reducer


cdef double estimate_search_cost(Reducer reducer, IncidenceMatrix rows, IncidenceMatrix columns) except -1
