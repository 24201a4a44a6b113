/// \file
/// Hoists the two arms of a branch when they are alike up to and including
/// their terminators.

#include "Transforms/SimplifyCFG/Folds.h"

using namespace llvm;

namespace flowkeep {

bool hoistIdenticalTerminators(BasicBlock &BB, FoldContext &C) {
  BranchInst *Branch = conditionalBranch(BB);
  if (!Branch || !CFGEditor::canMergeArms(*Branch))
    return false;
  C.Editor.mergeArms(*Branch);
  return true;
}

} // namespace flowkeep
