from ..core.incidence cimport IncidenceMatrix


cdef double estimate_dense_table_cost(IncidenceMatrix rows, IncidenceMatrix columns, bint is_forced) except -1
