/// \file
/// What is assumed of a branch that has neither counts nor weights, and when
/// weights are taken to agree with counts. The guesses were chosen on the
/// reconstruction benchmark of docs/benchmarks.md.

#ifndef FLOWKEEP_LIB_PROFILE_TUNING_H
#define FLOWKEEP_LIB_PROFILE_TUNING_H

#include <cstdint>

namespace flowkeep {

struct GuessTuning {
  /// LLVM guesses 32 trips, which in a nest of loops outweighs all that was
  /// measured. Too few trips do less harm.
  static constexpr double ChanceOfAnotherTrip = 0.75;
  /// A stock profile leaves weights off the branches that never ran.
  static constexpr double ChanceThatItRan = 1e-4;
  /// Most branches take just one successor, so LLVM's guess is raised to this
  /// power.
  static constexpr double Sharpness = 8;
};

struct WeightTuning {
  /// Weights from this size on may have been scaled to fit into 32 bits.
  static constexpr uint32_t LeastScaled = 1U << 30;
  /// A probability that shifts by more than this has been changed.
  static constexpr double Changed = 0.01;
  /// One that shifts by less than this is not worth rewriting.
  static constexpr double Unchanged = 1e-5;
};

} // namespace flowkeep

#endif
