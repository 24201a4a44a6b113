/// \file
/// Partial unswitching tests a condition once before a loop, and runs a copy
/// without the branch if it holds. The branch stays in the other copy, where it
/// now nearly always goes as the guard did.

#include "ProfileUpdate/Tracker/Models/Models.h"

using namespace llvm;

namespace flowkeep {

SmallVector<Edge, 0> findUnswitchedBranches(const Change &C) {
  SmallVector<Edge, 0> Found;
  if (!C.Pass.has(RunsLoopPasses))
    return Found;
  for (Instruction *Guard : C.Untagged) {
    // The guard is given the very weights of the branch.
    MDNode *Weights = Guard->getMetadata(LLVMContext::MD_prof);
    if (!isa<BranchInst>(Guard) || !Weights)
      continue;
    for (auto [Index, Preheader] : enumerate(successors(Guard))) {
      BasicBlock *Header = Preheader->getSingleSuccessor();
      Loop *L = Header ? C.loops().getLoopFor(Header) : nullptr;
      if (!L || L->getHeader() != Header || L->contains(Guard))
        continue;
      for (BasicBlock *BB : L->blocks())
        if (C.intactBranch(*BB).Was && !L->isLoopExiting(BB) &&
            BB->back().getMetadata(LLVMContext::MD_prof) == Weights)
          Found.push_back({BB, unsigned(Index)});
    }
  }
  return Found;
}

} // namespace flowkeep
