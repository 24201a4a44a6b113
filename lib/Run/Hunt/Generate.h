/// \file
/// Makes small functions of the kinds that passes like to change: chains of
/// tests on one value, switches, selects, flags and short loops.

#ifndef FLOWKEEP_LIB_RUN_HUNT_GENERATE_H
#define FLOWKEEP_LIB_RUN_HUNT_GENERATE_H

#include <random>

namespace llvm {
class Module;
} // namespace llvm

namespace flowkeep {

/// Adds a function that always ends, and has no undefined behaviour if its
/// pointer is to an array.
void generateFunction(llvm::Module &M, std::mt19937_64 &Random);

/// Makes a few changes to the branches of \p M, which stays valid.
void mutate(llvm::Module &M, std::mt19937_64 &Random);

} // namespace flowkeep

#endif
