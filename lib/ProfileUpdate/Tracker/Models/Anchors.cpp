/// \file
/// The copies of an instruction with side effects run, together, as often as it
/// did. Those of a branch do so more or less.

#include "Profile/Leaks.h"
#include "ProfileUpdate/Tracker/Models/Models.h"
#include "ProfileUpdate/Tracker/Tuning.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace flowkeep {

/// Unrolled copies lie in a row, and then make one term of their equation.
static BlockId firstInRow(BasicBlock *BB, const FlowConstraints &S) {
  for (BasicBlock *Start = BB, *Pred = nullptr;
       (Pred = BB->getSinglePredecessor()) && Pred != Start &&
       Pred->getSingleSuccessor() && !S.mayLeak(Pred->getNumber());)
    BB = Pred;
  return BB->getNumber();
}

void stateAnchors(const Change &C, FlowConstraints &S) {
  SmallVector<BlockId, 8> Blocks;
  for (const Site &Old : C.Old.Sites) {
    if (!C.isAnchor(Old))
      continue;
    ArrayRef<Instruction *> Copies = C.copiesOf(Old);
    // A copy that follows a leak runs less often than its block.
    Count Runs = Old.Runs;
    Blocks.clear();
    for (Instruction *I : Copies) {
      BasicBlock *BB = I->getParent();
      if (S.mayLeak(BB->getNumber()) &&
          any_of(make_range(BB->begin(), I->getIterator()), mayLeak))
        Runs = Old.IsLeakFree ? Runs.demoted() : Count::unknown();
      Blocks.push_back(Copies.size() == 1 ? BB->getNumber()
                                          : firstInRow(BB, S));
    }
    S.setSource(Old.Hold == Firmness::Firm ? Source{"anchors", Source::Observed}
                                           : Source{"weak anchors"});
    stateAnchor(S, Blocks, Runs);
  }
}

void suggestTotals(const Change &C, FlowConstraints &S) {
  if (C.Pass.has(Inlines))
    return;
  S.setSource({"totals"});
  for (const Site &Old : C.Old.Sites) {
    ArrayRef<Instruction *> Copies = C.copiesOf(Old);
    if (Old.BranchIndex == NoIndex || Copies.empty() || !Old.Runs.valueOr(0) ||
        none_of(Copies, [&](Instruction *I) { return S.isOpen(blockOf(*I)); }))
      continue;
    auto Sum = map_to_vector(
        Copies, [&](Instruction *I) { return Term{S.block(blockOf(*I)), 1}; });
    S.atMost(Sum, Old.Runs.demoted());
    // Vectorising leaves only the last trips to the old branches, and copies of
    // a latch are nearly always folded away.
    auto IsLatch = [&](Instruction *I) {
      Loop *L = C.loops().getLoopFor(I->getParent());
      return L && L->isLoopLatch(I->getParent());
    };
    if ((Copies.size() > 1 || !C.Pass.has(Unrolls | RunsLoopPasses)) &&
        !C.Pass.has(Vectorises) && none_of(Copies, IsLatch))
      S.target(Sum, double(Old.Runs.value()), TargetWeights::BranchCopies);
  }
  // Wrong probabilities can make a loop go round for ever. Only code from
  // another function may run more often than all of this one did.
  if (any_of(C.Untagged,
             [&](Instruction *I) { return C.Tags.read(*I).Owner != NoIndex; }))
    return;
  for (BasicBlock &BB : C.F)
    if (ArcId Arc = S.block(BB.getNumber());
        !S.known(Arc).isKnown() && BB.hasNPredecessorsOrMore(2))
      S.atMost(Term{Arc, 1}, Count::estimated(C.Old.AllRuns));
}

} // namespace flowkeep
