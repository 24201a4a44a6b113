/// \file
/// What the models state, on graphs of block numbers. Nothing here knows IR.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_RULES_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_RULES_H

#include "Flow/TripBin.h"
#include "flowkeep/Flow/BlockCounts.h"
#include "flowkeep/Flow/FlowConstraints.h"

namespace flowkeep {

/// Flow may end in \p Block, or begin there. Unless that \p IsLikely, none is
/// estimated to: it would otherwise drain away a little with every pass.
void allowLeak(FlowConstraints &S, BlockId Block, bool Gains, bool IsLikely);

/// The copies of an anchor run, together, as often as it did. \p Blocks has one
/// entry for each copy.
void stateAnchor(FlowConstraints &S, llvm::ArrayRef<BlockId> Blocks,
                 Count Runs);

/// A branch that has one copy, and still decides the same thing.
struct IntactBranch {
  BlockId Block;
  /// What its successors had, and all that it had.
  llvm::SmallVector<Count, 2> Counts;
  Count Total;
  /// Whether flow has been diverted around or through it.
  enum DiversionT : uint8_t { None, Possible, Likely } Diversion = None;
  /// It can only have lost flow, so an edge that was never taken still is not.
  bool OnlyLoses = false;
  /// If it has only lost flow to these successors, the others keep theirs.
  llvm::SmallVector<unsigned, 0> ThreadedTo = {};
  /// It is one of several copies, so its estimates are not measured ones.
  bool IsShare = false;
};
void stateIntactBranch(FlowConstraints &S, const IntactBranch &Branch);

/// How sure it is that \p Block decides just \p Total times.
Quality decidesAsOften(const FlowConstraints &S, BlockId Block, Count Total);
/// If \p Block proves to decide \p Total times, as an old branch on the same
/// condition did, its successors have \p Counts. Returns whether it does.
bool inheritCounts(FlowConstraints &S, BlockId Block, Count Total,
                   llvm::ArrayRef<Count> Counts);
/// The first operand of an `or` or an `and` settles part of the flow.
void inheritFloor(FlowConstraints &S, BlockId Block, SelectCounts First,
                  bool IsOr);

/// \p Edge is taken for some \p Cases of a value, and \p Rest times for others.
/// It is no more than \p Sure that just these get to its branch.
void stateValues(FlowConstraints &S, ArcId Edge, llvm::ArrayRef<Count> Cases,
                 Count Rest, Quality Sure);

/// A copy of a callee's branch, which had \p Counts. It has all of them if it
/// \p IsAll, and in any case no more.
void stateInlinedBranch(FlowConstraints &S, BlockId Block,
                        llvm::ArrayRef<Count> Counts, Quality IsAll);

/// What the evidence says of an edge.
struct Measured {
  std::optional<double> Taken;
  /// Its share of the original edge is no guess.
  bool IsFirm;
  bool IsExact = false;
};
void stateMeasured(FlowConstraints &S, BlockId Block,
                   llvm::ArrayRef<Measured> Edges);

/// The edge by which a two-way branch stays in its loop.
struct StayEdge {
  BlockId From;
  unsigned Index;
};
/// The loop makes just \p Trips each time that it is entered, unless flow leaks
/// in it.
void stateTripCount(FlowConstraints &S, StayEdge Latch, uint64_t Trips,
                    bool MayLeak);

/// Likely trip counts, where only their \p Mean is known.
llvm::SmallVector<TripBin> tripsAround(double Mean);

/// Each of \p Row leads on to the next, and the Nth is left if the loop makes
/// just N trips. If it \p EndsInLoop, the last makes all the remaining trips.
void suggestRow(FlowConstraints &S, llvm::ArrayRef<TripBin> Bins,
                llvm::ArrayRef<StayEdge> Row, bool EndsInLoop);

} // namespace flowkeep

#endif
