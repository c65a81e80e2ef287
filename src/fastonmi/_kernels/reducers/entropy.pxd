"""The entropy formulas, shared with the C++ scores. Values are in nats times n, the number of nodes."""

from libc.stdint cimport int64_t


# The relative path makes cythonize record the header as a dependency of each extension that cimports this file.
cdef extern from "../../include/fastonmi_formulas.hpp" namespace "fastonmi::detail" nogil:
    cdef struct EntropyTerms:
        int64_t n
        int64_t length
        double* count_terms
        double* complement_terms

    double compute_entropy_term(int64_t count, int64_t n)
    void fill_entropy_terms(EntropyTerms* terms)
    double compute_community_entropy(const EntropyTerms* terms, int64_t size)
    double compute_mutual_information(const EntropyTerms* terms, int64_t size_x, int64_t size_y, int64_t overlap)
