/// \file
/// Partial unswitching tests a condition once before a loop, and runs a copy
/// without the branch if it holds. The branch stays in the other copy, where it
/// now nearly always goes as the guard did.

#include "Profile/Weights.h"
#include "ProfileUpdate/Tracker/Models/Models.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace flowkeep {

void modelUnswitching(const Change &C, InvalidatedBranches &Invalidated,
                      FunctionAnalysisManager &FAM) {
  if (!C.Pass.RunsLoopPasses)
    return;
  for (Instruction *Guard : C.Untagged) {
    // The guard is given the very weights of the branch.
    MDNode *Weights = Guard->getMetadata(LLVMContext::MD_prof);
    if (!isa<BranchInst>(Guard) || !Weights)
      continue;
    for (auto [Index, Preheader] : enumerate(successors(Guard))) {
      BasicBlock *Header = Preheader->getSingleSuccessor();
      Loop *L = Header ? FAM.getResult<LoopAnalysis>(C.F).getLoopFor(Header)
                       : nullptr;
      if (!L || L->getHeader() != Header || L->contains(Guard))
        continue;
      for (BasicBlock *BB : L->blocks())
        if (C.intactBranch(*BB).Was && !L->isLoopExiting(BB) &&
            Invalidated.Possible[BB->getNumber()] &&
            BB->back().getMetadata(LLVMContext::MD_prof) == Weights) {
          Invalidated.Likely.set(BB->getNumber());
          writeProbabilities(BB->back(), Index == 0, Index == 1);
        }
    }
  }
}

} // namespace flowkeep
