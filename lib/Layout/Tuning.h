/// \file
/// The limits and costs of block layout. They were chosen on the placement and
/// scaling benchmarks of docs/benchmarks.md.

#ifndef FLOWKEEP_LIB_LAYOUT_TUNING_H
#define FLOWKEEP_LIB_LAYOUT_TUNING_H

#include <cstddef>
#include <cstdint>

namespace flowkeep {

/// For the ext-TSP order of IR blocks.
struct OrderTuning {
  /// The local search stops after this much work. In blocks and jumps scored.
  static constexpr size_t MaxWork = 60'000;
  /// A move must raise the score by this factor. Far above rounding noise, so
  /// that the search cannot cycle.
  static constexpr double LeastGain = 1 + 1e-9;
  /// Large functions are ordered in parts of so many blocks, cut where little
  /// flows between blocks that are `Near`. The score ignores jumps of over a
  /// kilobyte, so parts need not be long.
  static constexpr size_t MinPart = 96, MaxPart = 192, Near = 8;
};

/// For the path cover of machine blocks.
struct CoverTuning {
  /// The work that breaking cycles may add to that of the first matching.
  static constexpr size_t BaseWork = 20'000, WorkPerEdge = 200;
  /// Cycles are broken optimally in graphs up to this size.
  static constexpr size_t MaxSolvedExactly = 64;
  /// The search for an augmenting path visits this many blocks.
  static constexpr unsigned MaxVisits = 256;
  /// The most paths that are ordered by their ext-TSP score. Past this, LLVM's
  /// ext-TSP would be much of the compile time.
  static constexpr size_t MaxForExtTsp = 400;
  /// What an unconditional jump costs beyond being taken.
  static constexpr double JumpCost = 0.25;
};

/// For copying short tails.
struct TailTuning {
  /// Rounds of copying and covering again.
  static constexpr unsigned MaxRounds = 3;
  /// The bytes of the longest tail, and of the jump that a copy saves.
  static constexpr uint64_t MaxSize = 96, JumpSize = 2;
  /// The part of a jump's flow that a copy must save. A copy's probabilities
  /// are only guessed to be the original's, so a gain must be clear.
  static constexpr double LeastShare = 0.2;
};

} // namespace flowkeep

#endif
