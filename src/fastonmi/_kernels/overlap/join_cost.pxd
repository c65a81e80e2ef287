from ..core.csr cimport Csr
from ..core.incidence cimport IncidenceMatrix
from ..reducers.base cimport Reducer
from ..reducers.best_match cimport BestMatchReducer


cdef double estimate_join_setup_cost(Reducer reducer, IncidenceMatrix rows, IncidenceMatrix columns) except -1
cdef Csr sample_degrees(Csr rows, Csr columns, int workers)
cdef double estimate_join_probe_cost(Csr rows, Csr columns, Csr sampled_degrees) noexcept
cdef double estimate_matched_fraction(BestMatchReducer reducer, Csr rows, Csr columns, int workers) except -1
