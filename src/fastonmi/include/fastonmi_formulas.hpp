// The entropy formulas and the fixed-point sum, which the C++ scores and the Cython kernels share.
// Entropies are in nats times n, the number of nodes, so that every argument is an integer count.
#ifndef FASTONMI_FORMULAS_HPP
#define FASTONMI_FORMULAS_HPP

#include <stdint.h>

#include <cfloat>
#include <cmath>

namespace fastonmi {
namespace detail {

// The volatile store prevents a fused multiply-add, which would make the last bit depend on the compiler flags.
inline double compute_rounded_product(double multiplicand, double multiplier) {
    const volatile double product = multiplicand * multiplier;
    return product;
}

// Return count * log(1 + excess / denominator), or 0 if count is 0.
inline double compute_weighted_log1p(double count, double excess, double denominator) {
    using namespace std;  // log1p is in std since C++11, and global before.
    return count != 0 ? compute_rounded_product(count, log1p(excess / denominator)) : 0;
}

// Return h(count) = count * log(n / count).
inline double compute_entropy_term(int64_t count, int64_t n) {
    if (count == 0 || count == n) return 0;
    if (2 * count <= n) return compute_rounded_product(double(count), std::log(double(n) / double(count)));
    return compute_weighted_log1p(double(count), double(n - count), double(count));
}

// Lookup tables of h for counts below length. They save logarithms, and do not change any bit of a result.
struct EntropyTerms {
    int64_t n;
    int64_t length;
    double* count_terms;       // h(count)
    double* complement_terms;  // h(n - count)
};

inline void fill_entropy_terms(EntropyTerms* terms) {
    for (int64_t count = 0; count < terms->length; count++) {
        terms->count_terms[count] = compute_entropy_term(count, terms->n);
        terms->complement_terms[count] = compute_entropy_term(terms->n - count, terms->n);
    }
}

inline double get_count_term(const EntropyTerms* terms, int64_t count) {
    return count < terms->length ? terms->count_terms[count] : compute_entropy_term(count, terms->n);
}

inline double get_complement_term(const EntropyTerms* terms, int64_t count) {
    return count < terms->length ? terms->complement_terms[count] : compute_entropy_term(terms->n - count, terms->n);
}

inline double compute_community_entropy(const EntropyTerms* terms, int64_t size) {
    return get_count_term(terms, size) + get_complement_term(terms, size);
}

// Return H(x) - H(x|y), which is symmetric in x and y, or 0 if the pair violates the LFK constraint.
inline double compute_mutual_information(const EntropyTerms* terms, int64_t size_x, int64_t size_y, int64_t overlap) {
    const int64_t only_x = size_x - overlap, only_y = size_y - overlap, union_size = size_x + only_y;
    const double agreement = get_count_term(terms, overlap) + get_complement_term(terms, union_size);
    const double disagreement = get_count_term(terms, only_x) + get_count_term(terms, only_y);
    // The tolerance admits an exact tie regardless of its rounding.
    if (agreement < disagreement * (1 - 8 * DBL_EPSILON)) return 0;

    const double entropy_x = compute_community_entropy(terms, size_x);
    const double entropy_y = compute_community_entropy(terms, size_y);
    if (entropy_x <= 32 * entropy_y && entropy_y <= 32 * entropy_x)
        return (entropy_x + entropy_y) - (agreement + disagreement);

    // The rounding error of the larger entropy would dominate the result, so sum the 2 x 2 table without cancellation.
    const double complement_x = double(terms->n - size_x), complement_y = double(terms->n - size_y);
    const double union_complement = double(terms->n - union_size);
    const double determinant = compute_rounded_product(double(overlap), union_complement) -
                               compute_rounded_product(double(only_x), double(only_y));
    return (compute_weighted_log1p(double(overlap), determinant, double(size_x) * double(size_y)) +
            compute_weighted_log1p(union_complement, determinant, complement_x * complement_y)) +
           (compute_weighted_log1p(double(only_x), -determinant, double(size_x) * complement_y) +
            compute_weighted_log1p(double(only_y), -determinant, double(size_y) * complement_x));
}

// Fixed-point addition is associative, so the order of the terms does not change any bit of the sum.
struct FixedPointSum {
    int64_t integer_part;
    int64_t fractional_part;  // in units of 1 / fixed_point_scale
};

const int fixed_point_bits = 60;
const int64_t fixed_point_scale = int64_t(1) << fixed_point_bits;

inline void add_partial_sum(FixedPointSum* total, FixedPointSum partial_sum) {
    const int64_t fractional_part = total->fractional_part + partial_sum.fractional_part;
    total->integer_part += partial_sum.integer_part + (fractional_part >> fixed_point_bits);
    total->fractional_part = fractional_part & (fixed_point_scale - 1);
}

inline void add_term(FixedPointSum* total, double value) {
    const int64_t integer_part = int64_t(value);
    const FixedPointSum term = {integer_part, int64_t((value - double(integer_part)) * double(fixed_point_scale))};
    add_partial_sum(total, term);
}

inline double convert_to_double(FixedPointSum total) {
    return double(total.integer_part) + double(total.fractional_part) / double(fixed_point_scale);
}

}  // namespace detail
}  // namespace fastonmi

#endif
