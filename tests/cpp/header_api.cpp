// Uses every name of fastonmi.hpp. Link it with second_unit.cpp. The exit status is 0 if all assertions hold.
#undef NDEBUG
#include <cassert>
#include <fastonmi.hpp>
#include <type_traits>

// These global names would conflict with POSIX headers, or with fastonmi's names outside its namespace.
typedef std::vector<int> VI;
int link, pipe, read, signal, n, error, detail, Community;

static_assert(std::is_same<fastonmi::Cover, std::vector<VI>>::value, "Cover must be the argument type of NMI.cpp");
static_assert(std::is_base_of<std::runtime_error, fastonmi::error>::value, "error must be a std::runtime_error");

double compute_score_sum(fastonmi::Cover& X, fastonmi::Cover& Y);

static bool is_close(double actual, double expected) { return std::fabs(actual - expected) < 1e-12; }

int main() {
    const double expected_lfk = 0.5618950547870412, expected_max = 0.5487949406953986;
    const fastonmi::Cover X = {{3, 0, 1, 2}, {3, 4, 5, 6}}, Y = {{0, 1, 2}, {3, 4, 5, 6, -7}};
    assert(is_close(NMI(X, Y), expected_lfk) && is_close(fastonmi::NMI_LFK(X, Y), expected_lfk));
    assert(is_close(NMI_max(X, Y), expected_max) && is_close(fastonmi::NMI_max(X, Y), expected_max));
    assert(is_close(NMI_max({{0, 1}, {2, 3}}, {{0, 1}}), 0.5));
    assert(is_close(fastonmi::VI({{0, 1}, {2, 3}}, {{0, 2}, {1, 3}}), 2));

    fastonmi::Cover mutable_x = X, mutable_y = Y;
    double (*const nmi_pointer)(fastonmi::Cover&, fastonmi::Cover&) = NMI;
    assert(is_close(nmi_pointer(mutable_x, mutable_y), expected_lfk));
    assert(is_close(compute_score_sum(mutable_x, mutable_y), expected_lfk + expected_max));
    {
        using namespace fastonmi;
        assert(is_close(NMI_max(X, Y), expected_max) && is_close(NMI_max(mutable_x, mutable_y), expected_max));
    }
    assert(mutable_x == X && mutable_y == Y);
}
