/// \file
/// Random programs for the interpreter: `@f`, which calls `@g`. They have
/// irreducible loops, switches, selects, invokes and leaks, and always end.

#ifndef FLOWKEEP_TEST_UNIT_RANDOMPROGRAM_H
#define FLOWKEEP_TEST_UNIT_RANDOMPROGRAM_H

#include <random>
#include <string>

namespace flowkeep {

/// Text IR whose variables are still in allocas.
std::string randomProgram(std::mt19937 &Random);

} // namespace flowkeep

#endif
