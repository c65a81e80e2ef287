// A replacement for NMI.cpp from fastonmi, under the MIT license. Include it, or compile it separately.
//
//     NMI(X, Y)      overlapping NMI of Lancichinetti, Fortunato and Kertesz
//     NMI_max(X, Y)  overlapping NMI of McDaid, Greene and Hurley
//
// X and Y are vectors of communities, and a community is a vector of node IDs. Only the standard library is required.

#include "fastonmi_core.hpp"

// Programs that include the original NMI.cpp depend on these headers and on the using-directive.
#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

using namespace std;
