from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from ..core.parallel cimport ThreadContext
from .histogram cimport PairHistogram, get_split_depth
from .subproblem cimport BuildScratch, Problem


cdef cppclass SplitScratch:
    BuildScratch build_scratch
    vector[Problem] subproblems  # Indexed by the split depth of the parent.
    vector[int32_t] split_members  # The members of one community that are not counted directly.
    double relative_split_cost  # The cost of splitting relative to that of direct counting, which is 1 for Omega.


cdef int initialize_split_scratch(SplitScratch* scratch, double relative_split_cost) except -1
cdef bint build_subproblem(
    Problem* problem,
    int32_t community_index,
    SplitScratch* scratch,
    PairHistogram* histogram,
    int32_t* row_classes,
    ThreadContext* context,
) except -1 nogil
cdef double plan_problem(Problem* problem, SplitScratch* scratch, ThreadContext* context) except -1 nogil


cdef inline Problem* get_subproblem(Problem* problem, SplitScratch* scratch) noexcept nogil:
    """Return the storage that is reused for each subproblem of problem."""
    return &scratch.subproblems[get_split_depth(&problem.factors)]
