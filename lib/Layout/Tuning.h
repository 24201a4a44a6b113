/// \file
/// The limits and costs of block layout. They were chosen on the placement and
/// scaling benchmarks of docs/benchmarks.md.

#ifndef FLOWKEEP_LIB_LAYOUT_TUNING_H
#define FLOWKEEP_LIB_LAYOUT_TUNING_H

#include <cstddef>
#include <cstdint>

namespace flowkeep {

/// For the order of IR blocks, and of paths of machine blocks.
struct OrderTuning {
  /// LLVM's ext-TSP takes time in about the product of blocks and jumps. Up to
  /// this product it is a small part of compiling the function.
  static constexpr size_t MaxExtTspWork = 8'000;
};

/// For the path cover of machine blocks.
struct CoverTuning {
  /// The work that breaking cycles may add to that of the first matching.
  static constexpr size_t BaseWork = 20'000, WorkPerEdge = 200;
  /// Cycles are broken optimally in graphs up to this size.
  static constexpr size_t MaxSolvedExactly = 64;
  /// The search for an augmenting path visits this many blocks.
  static constexpr unsigned MaxVisits = 256;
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
