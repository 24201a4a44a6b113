/// \file
/// Replaces a terminator that can go only one way with a jump.

#include "Transforms/SimplifyCFG/Folds.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace flowkeep {

static ConstantInt *constantValue(Value *V, const DataLayout &DL) {
  if (auto *Compare = dyn_cast<CmpInst>(V))
    return dyn_cast_or_null<ConstantInt>(ConstantFoldInstruction(Compare, DL));
  return dyn_cast<ConstantInt>(V);
}

static std::optional<unsigned> onlySuccessor(BasicBlock &BB) {
  Instruction *Terminator = BB.getTerminator();
  const DataLayout &DL = BB.getDataLayout();
  if (BranchInst *Branch = conditionalBranch(BB)) {
    if (ConstantInt *Known = constantValue(Branch->getCondition(), DL))
      return Known->isZero();
    if (BB.getSinglePredecessor() != &BB)
      if (std::optional<bool> Implied =
              isImpliedByDomCondition(Branch->getCondition(), Branch, DL))
        return !*Implied;
  } else if (auto *Switch = dyn_cast<SwitchInst>(Terminator)) {
    if (ConstantInt *Known = constantValue(Switch->getCondition(), DL))
      return Switch->findCaseValue(Known)->getSuccessorIndex();
  } else if (isa<IndirectBrInst>(Terminator)) {
    if (auto *Address = dyn_cast<BlockAddress>(
            Terminator->getOperand(0)->stripPointerCasts()))
      for (auto [Index, Succ] : enumerate(successors(&BB)))
        if (Succ == Address->getBasicBlock())
          return Index;
  } else {
    return std::nullopt;
  }
  return BB.getUniqueSuccessor() ? std::optional(0U) : std::nullopt;
}

bool foldConstantTerminator(BasicBlock &BB, FoldContext &C) {
  std::optional<unsigned> Kept = onlySuccessor(BB);
  if (Kept)
    C.Editor.foldBranch({&BB, *Kept});
  return Kept.has_value();
}

} // namespace flowkeep
