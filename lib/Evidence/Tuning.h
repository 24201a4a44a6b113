/// \file
/// The limits and tolerances with which evidence is applied. None of them
/// affects which counts may be called exact.

#ifndef FLOWKEEP_LIB_EVIDENCE_TUNING_H
#define FLOWKEEP_LIB_EVIDENCE_TUNING_H

#include <cstddef>
#include <cstdint>

namespace flowkeep {

struct PathTuning {
  /// The paths that are read. The hottest of a function that has very many.
  static constexpr uint64_t MaxPaths = 4096;
  /// Blocks between a copy and the branch above it that sets it apart.
  static constexpr unsigned MaxSteps = 8;
  /// The part of its flow that paths must move. It is news only if the
  /// probabilities differ.
  static constexpr double LeastChange = 0.05;
  /// Those paths must add up to the copy's count to within this part. Otherwise
  /// that branch is not what sets this copy apart.
  static constexpr double Tolerance = 0.01;
};

struct OriginTuning {
  /// The deepest inline context. More than the inliner goes, and few enough for
  /// recursion over a chain.
  static constexpr unsigned MaxDepth = 200;
  /// A count within this part of the old one keeps its share. Rounding, and the
  /// solver's mending of it, is no change.
  static constexpr double Tolerance = 0.005;
};

} // namespace flowkeep

#endif
