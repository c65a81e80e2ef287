"""Fixed-point sums, shared with the C++ scores. The result does not depend on the order of the terms."""

from libc.stdint cimport int64_t


# The relative path makes cythonize record the header as a dependency of each extension that cimports this file.
cdef extern from "../../include/fastonmi_formulas.hpp" namespace "fastonmi::detail" nogil:
    cdef struct FixedPointSum:
        int64_t integer_part
        int64_t fractional_part

    void add_partial_sum(FixedPointSum* total, FixedPointSum partial_sum)
    void add_term(FixedPointSum* total, double value)
    double convert_to_double(FixedPointSum total)
