/// \file
/// How hard the audit works to make up a profile.

#ifndef FLOWKEEP_LIB_AUDIT_TUNING_H
#define FLOWKEEP_LIB_AUDIT_TUNING_H

#include <cstddef>
#include <cstdint>

namespace flowkeep {

struct InventTuning {
  /// Random walks from one function, and the steps of each and of all.
  static constexpr int MaxWalks = 400, StepsPerWalk = 50'000,
                       MaxSteps = 400'000;
  /// Operands of a condition that are settled with it.
  static constexpr unsigned ConditionDepth = 4;
  /// A compared value is chosen within this distance of its bound.
  static constexpr unsigned Spread = 12;
  /// Nested calls in a walk.
  static constexpr unsigned CallDepth = 64;
};

} // namespace flowkeep

#endif
