// Passes an overlapping cover to VI, and does not catch the error.
#include <fastonmi.hpp>

int main() { fastonmi::VI({{0, 1}, {1, 2}}, {{0, 1, 2}}); }
