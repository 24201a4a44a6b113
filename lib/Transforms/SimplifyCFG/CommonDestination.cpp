/// \file
/// Folds a branch into a predecessor's branch with which it shares a target.

#include "Transforms/SimplifyCFG/Folds.h"

using namespace llvm;

namespace flowkeep {

/// LLVM's utility searches the phis of the shared target for each branch, which
/// is quadratic where thousands of branches share one.
static bool hasHugePhis(const BasicBlock *BB) {
  constexpr unsigned MaxIncoming = 1000;
  const auto *Phi = dyn_cast<PHINode>(&BB->front());
  return Phi && Phi->getNumIncomingValues() > MaxIncoming;
}

bool foldCommonDestination(BasicBlock &BB, FoldContext &C) {
  BranchInst *Branch = conditionalBranch(BB);
  if (!Branch || !C.CopiesLeft || !C.Options.SpeculateBlocks ||
      !C.Options.SimplifyCondBranch || any_of(successors(&BB), hasHugePhis) ||
      !C.Editor.foldToCommonDestination(*Branch, &C.TTI,
                                        C.Options.BonusInstThreshold))
    return false;
  --C.CopiesLeft;
  return true;
}

} // namespace flowkeep
