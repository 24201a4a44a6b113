/// \file
/// How hard the audit works to make up a profile.

#ifndef FLOWKEEP_LIB_AUDIT_TUNING_H
#define FLOWKEEP_LIB_AUDIT_TUNING_H

#include <cstddef>
#include <cstdint>

namespace flowkeep {

struct InventTuning {
  /// Walks from one function, and the steps of each and of all.
  static constexpr int64_t MaxWalks = 400, StepsPerWalk = 50'000,
                           MaxSteps = 400'000;
  /// The steps of a walk from `main`.
  static constexpr int64_t StepsOfProgram = 10'000'000;
  /// A probability is kept to within this part of itself.
  static constexpr double WeightError = 1e-3;
  /// Sweeps of iterative scaling, and the bits of how often a walk is taken.
  static constexpr unsigned MaxSweeps = 500, MaxTimesBits = 24;
};

struct WalkTuning {
  /// A larger expression has its inputs chosen at once.
  static constexpr unsigned MaxExpression = 32;
  /// Sets of inputs that are tried, to send a branch the wanted way.
  static constexpr unsigned Tries = 16;
  /// An input is chosen within this distance of what it is compared with.
  static constexpr unsigned Spread = 12;
  /// A pointer is chosen some multiple of this after another.
  static constexpr uint64_t ElementBytes = 8;
  /// A size that is an input is chosen below this.
  static constexpr uint64_t UsualBytes = 4096;
  /// Nested calls in a walk.
  static constexpr unsigned CallDepth = 64;
};

} // namespace flowkeep

#endif
