/// \file
/// The numbers that the tracker's estimates rest on. They were chosen on the
/// corpus of docs/benchmarks.md, and checked on its held-out programs. None of
/// them affects which counts may be called exact.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_TUNING_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_TUNING_H

#include <cstdint>

namespace flowkeep {

/// The weights of targets, as `FlowConstraints` measures them.
struct TargetWeights {
  /// An intact branch that has all of its original's flow, and one that has
  /// only been given a share. If flow may have been diverted, it has a part of
  /// that.
  static constexpr double WholeBranch = 3000, CopiedBranch = 100, InDoubt = 0.3;
  /// The copies of an anchor, together.
  static constexpr double Anchor = 100;
  /// The copies of a branch. Some may have been folded away.
  static constexpr double BranchCopies = 0.1;
  /// Evidence, and evidence for an edge whose share of the measured one is a
  /// guess.
  static constexpr double FirmEvidence = 3000, LooseEvidence = 0.5;
  /// What is left in a callee once the inlined copies have had their part.
  static constexpr double Remainder = 3;
};

/// An edge profile gives a loop's mean trip count, and nothing of its spread.
struct TripTuning {
  /// A mean this near to a whole number is seldom chance.
  static constexpr double WholeWithin = 0.01;
  /// The share of entries that make just the mean number of trips, if that is
  /// whole and if not. The others have a geometric distribution.
  static constexpr double SteadyIfWhole = 0.995, SteadyOtherwise = 0.3;
  /// The bins that stand for that distribution.
  static constexpr unsigned NumBins = 48;
  /// Two accesses to one array, at a distance that is not constant, are as
  /// likely to be too near for a vector as not.
  static constexpr double OverlapChance = 0.5;
  /// An estimate may be this far from a trip count that has not changed.
  static constexpr double RecountTolerance = 0.25;
};

struct CalleeTuning {
  /// After inlining, each sweep carries a correction one call deeper.
  static constexpr unsigned MaxSweeps = 3;
  /// Calls that a pass removes are taken from callees down to this depth.
  static constexpr unsigned MaxDepth = 2;
  /// A callee is scaled down if fewer than this part of its calls are left.
  /// Unless all of them are in sight, only a large gap is believed.
  static constexpr double LeftIfLocal = 0.99, LeftOtherwise = 0.5;
  /// A copy of a branch is not refitted to move less than this part of its
  /// flow.
  static constexpr double LeastShift = 0.02;
  /// What the copies owe rests on estimates, so an edge keeps this part of its
  /// flow.
  static constexpr double LeastKept = 0.02;
};

/// How far the models look. These keep each of them linear.
struct SearchLimits {
  /// Blocks that only jump on, between a threaded edge and where it rejoins,
  /// and between a coroutine's dispatch and a suspend point.
  static constexpr unsigned ThreadedJumps = 4, DispatchJumps = 8;
  /// Successors of a branch that an edge may have been threaded around.
  static constexpr unsigned ThreadedSuccessors = 32;
  /// Levels, and terms, of `and`, `or` and `not` in a condition.
  static constexpr unsigned ConditionDepth = 6, ConditionTerms = 32;
  /// Blocks from a loop's first guard to its body, and to its last exit.
  static constexpr unsigned BlocksToLoop = 24, BlocksOfLoops = 40;
};

struct MatchTuning {
  /// Two counts below this are often equal by chance.
  static constexpr uint64_t LeastTellingCount = 20;
  /// Shares of a measured edge are single-precision sums.
  static constexpr float ShareRounding = 1e-3F;
  /// Below this count, a prior is written as weights, since the counts would
  /// round its probabilities away.
  static constexpr uint64_t FineCount = 1000;
};

} // namespace flowkeep

#endif
