// fastonmi for C++11 and later. Add this directory to the include path; there is nothing to link.
//
//     fastonmi::NMI_LFK(X, Y), or NMI(X, Y)      overlapping NMI of Lancichinetti, Fortunato and Kertesz
//     fastonmi::NMI_max(X, Y), or NMI_max(X, Y)  overlapping NMI of McDaid, Greene and Hurley
//     fastonmi::VI(X, Y)                         variation of information of two partitions, in bits
//
// X and Y have the type fastonmi::Cover. Invalid input throws fastonmi::error. All functions are thread-safe.
#ifndef FASTONMI_HPP
#define FASTONMI_HPP

#include "fastonmi_core.hpp"

// Overloads for const and temporary covers. NMI.cpp omits them, so that `auto score = NMI` is unambiguous there.
inline double NMI(const fastonmi::Cover& X, const fastonmi::Cover& Y) { return fastonmi::NMI_LFK(X, Y); }
using fastonmi::NMI_max;

#endif
