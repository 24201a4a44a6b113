/// \file
/// Removes a block that nothing leads to, and edges that cannot be taken: to a
/// block that is only `unreachable`, or from an invoke that cannot throw.

#include "Transforms/SimplifyCFG/Folds.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace flowkeep {

bool isDeadEnd(const BasicBlock &BB) {
  return isa<UnreachableInst>(BB.getFirstNonPHIIt());
}

bool removeUnreachable(BasicBlock &BB, FoldContext &C) {
  if (!BB.isEntryBlock() && pred_empty(&BB)) {
    C.Editor.deleteBlock(BB);
    return true;
  }
  if (auto *Invoke = dyn_cast<InvokeInst>(BB.getTerminator());
      Invoke && Invoke->doesNotThrow() &&
      canSimplifyInvokeNoUnwind(BB.getParent())) {
    C.Editor.removeEdge({&BB, 1});
    return true;
  }
  BranchInst *Branch = conditionalBranch(BB);
  if (!Branch || isDeadEnd(*Branch->getSuccessor(0)) ==
                     isDeadEnd(*Branch->getSuccessor(1)))
    return false;
  // The branch told later passes something about its condition.
  unsigned Dead = isDeadEnd(*Branch->getSuccessor(0)) ? 0 : 1;
  IRBuilder<> Builder(Branch);
  Builder.CreateAssumption(Dead == 0 ? Builder.CreateNot(Branch->getCondition())
                                     : Branch->getCondition());
  C.Editor.removeEdge({&BB, Dead});
  return true;
}

} // namespace flowkeep
