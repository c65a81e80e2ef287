from ..core.incidence cimport IncidenceMatrix


cdef double estimate_majority_label_cost(IncidenceMatrix rows, IncidenceMatrix columns) except -1
