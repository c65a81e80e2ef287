"""Expected sums over the contingency table of two partitions under the permutation model, as required by AMI."""

from libc.stdint cimport int64_t

from ..core.fixed_point cimport FixedPointSum, add_term, convert_to_double
from ..core.parallel cimport ThreadContext, check_interrupt, create_serial_context


cdef double compute_expected_term(
    int64_t min_size, int64_t max_size, int64_t n, const double* terms, ThreadContext* context
) except? -1 nogil:
    """Return the expectation of terms[overlap] for two random communities with sizes min_size <= max_size.

    The overlap is hypergeometric. Each tail is summed outward from the mode, and is truncated when weight, the
    probability relative to that of the mode, is below 1e-30.
    """
    cdef int64_t overlap, mode = (min_size + 1) * (max_size + 1) // (n + 2)
    cdef int64_t size_deficit = n - min_size - max_size  # size_deficit + overlap nodes are in neither community.
    cdef double numerator, denominator, weight = 1, weight_sum = 1, weighted_term_sum = terms[mode]
    for overlap in range(mode, min_size):
        numerator = <double>(min_size - overlap) * (max_size - overlap)
        denominator = <double>(overlap + 1) * (size_deficit + overlap + 1)
        weight *= numerator / denominator
        weight_sum += weight
        weighted_term_sum += weight * terms[overlap + 1]
        if weight < 1e-30:
            break
    weight = 1
    for overlap in range(mode, max(-size_deficit, 0), -1):
        numerator = <double>overlap * (size_deficit + overlap)
        denominator = <double>(min_size - overlap + 1) * (max_size - overlap + 1)
        weight *= numerator / denominator
        weight_sum += weight
        weighted_term_sum += weight * terms[overlap - 1]
        if weight < 1e-30:
            break
    check_interrupt(context, 64 + mode // 16)
    return weighted_term_sum / weight_sum


def compute_expected_sum(
    const int64_t[:, ::1] size_counts_x, const int64_t[:, ::1] size_counts_y, int64_t n, const double[::1] terms
):
    """Return the expected sum of terms[overlap] over all pairs of communities of two partitions of n nodes.

    Each row of size_counts_x and size_counts_y is a community size and the number of communities of that size.
    """
    cdef FixedPointSum expected_sum = FixedPointSum(0, 0)
    cdef Py_ssize_t i, j
    cdef int64_t size_x, size_y
    cdef double expected_term
    cdef ThreadContext context = create_serial_context()
    with nogil:
        for i in range(size_counts_x.shape[0]):
            for j in range(size_counts_y.shape[0]):
                size_x, size_y = size_counts_x[i, 0], size_counts_y[j, 0]
                expected_term = compute_expected_term(min(size_x, size_y), max(size_x, size_y), n, &terms[0], &context)
                add_term(&expected_sum, size_counts_x[i, 1] * size_counts_y[j, 1] * expected_term)
    return convert_to_double(expected_sum)
