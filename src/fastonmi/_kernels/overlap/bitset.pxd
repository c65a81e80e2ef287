from ..core.incidence cimport IncidenceMatrix


cdef double estimate_bitset_cost(IncidenceMatrix rows, IncidenceMatrix columns, bint is_forced) except -1
