/// \file
/// How hard the solver may work on one function.

#ifndef FLOWKEEP_FLOW_SOLVEROPTIONS_H
#define FLOWKEEP_FLOW_SOLVEROPTIONS_H

#include <cstdint>

namespace flowkeep {

struct SolverOptions {
  /// In Z3's `rlimit` units, which do not depend on the clock. 0 turns Z3 off.
  uint32_t Budget = 2'000'000;
};

} // namespace flowkeep

#endif
