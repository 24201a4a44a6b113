/// \file
/// The sizes at which probes change their method. They trade the memory and
/// time of a training run against what it records.

#ifndef FLOWKEEP_LIB_INSTRUMENT_TUNING_H
#define FLOWKEEP_LIB_INSTRUMENT_TUNING_H

#include <cstddef>
#include <cstdint>

namespace flowkeep {

struct ProbeTuning {
  /// A function with more paths counts them in a hash table.
  static constexpr uint64_t MaxPathsInArray = 1024;
  /// The exits of a loop that get trip counts. No pass makes much of a loop
  /// with many.
  static constexpr unsigned MaxExits = 4;
  /// Slots for the contexts of an indirect call. An indirect call picks one by
  /// its target, so that targets seldom take turns in a slot.
  static constexpr unsigned IndirectSlots = 8;
  /// A larger function with several callers has no contexts. LLVM's threshold
  /// for a hot call is worth 600 instructions, and constant arguments can prune
  /// many more.
  static constexpr unsigned MaxInstructions = 2000;
};

} // namespace flowkeep

#endif
