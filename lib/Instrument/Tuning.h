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
  /// Sizes below the first, and cases of a switch below the second, are counted
  /// in an array. That saves a call, and takes a word for each.
  static constexpr uint64_t SmallSizes = 33, SmallCases = 256;
  /// The exits of a loop that get trip counts. No pass makes much of a loop
  /// with many.
  static constexpr unsigned MaxExits = 4;
  /// A loop counts in registers only if it has at most this many counters,
  /// since each takes a register, and an addition at each exit.
  static constexpr unsigned MaxPromotedCounters = 4;
  /// Nor may it be known to make more trips than this, which take seconds.
  static constexpr uint64_t MaxPromotedTrips = UINT32_MAX;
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
