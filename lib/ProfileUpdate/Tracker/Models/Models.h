/// \file
/// What anchors and intact branches cannot show. A model either states counts
/// that follow from those already proved in a profile, and returns whether it
/// found any; or it guesses probabilities, and leaves them as `!prof` for the
/// solver.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_MODELS_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_MODELS_H

#include "ProfileUpdate/Tracker/Change.h"
#include "llvm/IR/PassManager.h"

namespace flowkeep {

/// A profile in the making. It is made twice: once for the labels, when only
/// exact counts are facts, and once for the values, when estimates are too.
struct FlowConstraints {
  Count asFact(Count Old) const {
    return TrustsEstimates && Old.isKnown() ? Count::exact(Old.value()) : Old;
  }
  /// Whether \p BB is proved to decide \p Total times.
  bool decides(const llvm::BasicBlock &BB, Count Total);
  /// Gives the edges of \p BB the counts \p Ways. Returns whether a fact is
  /// new.
  bool state(const llvm::BasicBlock &BB, llvm::ArrayRef<Count> Ways);

  FunctionProfile P;
  bool TrustsEstimates;
};

/// A branch or select that branches what an old one tested inherits its counts.
class Conditions {
public:
  explicit Conditions(const Change &C);

  bool inherit(FlowConstraints &D) const;
  /// For new branches without weights, on conditions made of old ones.
  void guessProbabilities() const;
  /// \p P has its blocks complete. The selects that are left are estimated.
  void countSelects(FunctionProfile &P) const;

private:
  std::optional<SelectCounts>
  countsFor(llvm::Value *Condition, llvm::Instruction &I,
            llvm::function_ref<bool(Count)> RunsAsOften) const;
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
void guessCombinedProbabilities(const Change &C);

/// Sends the cases of a rewritten switch or compare chain through the new
/// tests.
bool replayCaseValues(const Change &C, FlowConstraints &D);

/// Finds the loops whose exit condition the pass has replaced by one with
/// another constant trip count, as `loop-idiom` does for a CRC.
void findRecountedLoops(Change &C, llvm::FunctionAnalysisManager &FAM);

/// Guesses the probabilities in vectorised and unrolled loops from the old
/// loop's mean trip count. Returns the loops whose trip count is a constant.
std::vector<CountedLoop> modelLoops(const Change &C,
                                    llvm::FunctionAnalysisManager &FAM);

/// Copies of a branch, each of which leads to the next by its way `Stay`.
struct Row {
  unsigned Stay;
  /// The last is in a loop that the others are not in.
  bool EndsInLoop;
};
/// Sorts \p Copies.
std::optional<Row> findRow(llvm::SmallVectorImpl<llvm::BasicBlock *> &Copies,
                           llvm::Function &F,
                           llvm::FunctionAnalysisManager &FAM);

/// A loop whose last trip has been peeled. A new guard skips it if that was its
/// only trip, just as if the first trip had been peeled.
struct PeeledLast {
  /// The edges that lead into the loop, and round it.
  Edge Enter;
  Edge Stay;
};
std::optional<PeeledLast> findPeeledLast(const Change &C, const Site &Latch,
                                         llvm::FunctionAnalysisManager &FAM);

/// Guesses the probabilities of the copies of an exiting branch that stand in
/// front of a loop.
void modelPeeling(const Change &C, llvm::FunctionAnalysisManager &FAM);

/// For each loop that \p Guess runs too often or too seldom, a block and a
/// better count for it.
llvm::SmallVector<std::pair<llvm::BasicBlock *, uint64_t>>
correctLoopTotals(const Change &C, const llvm::BitVector &IsInvalidated,
                  const FunctionProfile &Guess,
                  llvm::FunctionAnalysisManager &FAM);

/// Finds the branches that partial unswitching has taken flow from.
void modelUnswitching(const Change &C, InvalidatedBranches &Invalidated,
                      llvm::FunctionAnalysisManager &FAM);

/// Estimates how often the direct calls run that have replaced an indirect one.
void stateCallTargets(const Change &C, FlowConstraints &D);

/// The counts of a function that \p Split has made from a coroutine.
FunctionProfile followCoroutinePart(llvm::Function &Part, const Change &Split);

/// The entry count, less the recursive calls that have become jumps.
Count callsAfter(const Change &C);

} // namespace flowkeep

#endif
