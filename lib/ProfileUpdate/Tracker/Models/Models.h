/// \file
/// The models: what a change says about the counts after it.
///
/// Each finds its pattern in the IR, describes that in block numbers, and hands
/// it to a rule of Models/Rules.h. None writes IR. A `state` function is called
/// before solving, a `derive` function whenever more is known, and a `suggest`
/// function if counts remain to be estimated.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_MODELS_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_MODELS_H

#include "ProfileUpdate/Tracker/Change.h"
#include "ProfileUpdate/Tracker/Models/Rules.h"

namespace flowkeep {

/// The entry count, less the recursive calls that have become jumps.
Count callsAfter(const Change &C);

/// Flow leaks, and is gained, at the copies of the calls where it did.
void stateLeaks(const Change &C, FlowConstraints &S);

void stateAnchors(const Change &C, FlowConstraints &S);
/// The copies of a branch run about as often as it did, and no more often.
void suggestTotals(const Change &C, FlowConstraints &S);

/// Also decides how far each is in doubt.
std::vector<IntactBranch> findIntactBranches(const Change &C);

/// An indirect call that has become several direct ones runs as its value
/// profile says.
void stateCallTargets(const Change &C, FlowConstraints &S);

/// A branch or select on a condition that an old one had inherits its counts.
class Conditions {
public:
  explicit Conditions(const Change &C);

  void derive(FlowConstraints &S) const;
  /// For new branches without weights, on conditions made of old ones.
  void suggest(FlowConstraints &S) const;
  /// \p P has its blocks complete. The selects that are left are estimated.
  void countSelects(FunctionProfile &P) const;

private:
  llvm::SmallVector<SelectCounts, 1> countsFor(llvm::Value *Condition,
                                               llvm::Instruction &I) const;
  std::optional<double> chanceOf(llvm::Value *Condition, unsigned Depth) const;

  const Change &C;
  /// With the select that made the decision, if it was one.
  llvm::DenseMap<
      llvm::Value *,
      llvm::SmallVector<std::pair<const Decision *, llvm::Value *>, 1>>
      ByCondition;
};

/// For a new branch on several old conditions, the paths say how often they
/// held together.
void suggestFromPaths(const Change &C, FlowConstraints &S);

/// Sends the cases of a rewritten switch or compare chain through the new
/// branches.
void deriveFromCaseValues(const Change &C, FlowConstraints &S);

/// Finds the loops whose exit condition the pass has replaced by one with
/// another constant trip count, as `loop-idiom` does for a CRC.
void findRecountedLoops(Change &C);
/// For those, and for vectorised or unrolled loops with a constant trip count.
void stateCountedLoops(const Change &C, FlowConstraints &S);
/// For the guards and loops that vectorising and unrolling make.
void suggestGuardedLoops(const Change &C, FlowConstraints &S);
/// For the copies of an exiting branch that stand in front of a loop.
void suggestPeeledTrips(const Change &C, FlowConstraints &S);

/// The branches that partial unswitching has taken flow from, and the successor
/// that each now nearly always takes.
llvm::SmallVector<Edge, 0> findUnswitchedBranches(const Change &C);

/// States how often \p Part is called, which \p Split has made from a
/// coroutine, and where those calls go.
void stateCoroutinePart(llvm::Function &Part, const Change &Split,
                        FlowConstraints &S);

/// What the contexts and trip counts say of each edge of \p F, which has \p
/// Calls.
void stateEvidence(llvm::Function &F, Evidence &Known, Count Calls,
                   FlowConstraints &S);

} // namespace flowkeep

#endif
