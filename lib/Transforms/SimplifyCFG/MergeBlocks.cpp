/// \file
/// Merges a block into its only predecessor, and drops phis that choose
/// nothing.

#include "Transforms/SimplifyCFG/Folds.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace flowkeep {

bool mergeBlocks(BasicBlock &BB, FoldContext &C) {
  // Pulling the successor up moves each instruction of a long chain only once.
  if (BasicBlock *Next = BB.getSingleSuccessor();
      Next && C.Editor.mergeIntoPredecessor(*Next))
    return true;
  if (!isa<PHINode>(BB.front()))
    return false;
  return BB.getSinglePredecessor() ? FoldSingleEntryPHINodes(&BB)
                                   : EliminateDuplicatePHINodes(&BB);
}

} // namespace flowkeep
