/// \file
/// Turns a cheap triangle or diamond into selects.

#include "Transforms/SimplifyCFG/Folds.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;

namespace flowkeep {

/// What it costs to run \p Arm whichever way \p Branch goes.
static InstructionCost speculationCost(BasicBlock &Arm, BranchInst &Branch,
                                       const TargetTransformInfo &TTI) {
  constexpr unsigned MaxInstructions = 8;
  if (!hasNItemsOrLess(Arm, MaxInstructions))
    return InstructionCost::getInvalid();
  InstructionCost Cost = 0;
  for (Instruction &I : drop_end(Arm)) {
    if (isRealCall(I) || !isSafeToSpeculativelyExecute(&I, &Branch))
      return InstructionCost::getInvalid();
    Cost += TTI.getInstructionCost(&I, TargetTransformInfo::TCK_SizeAndLatency);
  }
  return Cost;
}

/// Whether \p Branch nearly always avoids its successor \p Index, in which case
/// the processor predicts it and the arm is best left where it is.
static bool isRarelyTaken(BranchInst &Branch, unsigned Index,
                          const TargetTransformInfo &TTI) {
  uint64_t True = 0, False = 0;
  if (Branch.hasMetadata(LLVMContext::MD_unpredictable) ||
      !extractBranchWeights(Branch, True, False) || True + False == 0)
    return false;
  return BranchProbability::getBranchProbability(Index == 0 ? False : True,
                                                 True + False) >=
         TTI.getPredictableBranchThreshold();
}

bool foldPhiToSelect(BasicBlock &BB, FoldContext &C) {
  constexpr int MaxCost = 4 * TargetTransformInfo::TCC_Basic;
  constexpr unsigned MaxSelects = 3;
  BranchInst *Branch = conditionalBranch(BB);
  BasicBlock *Join = Branch && C.Options.SpeculateBlocks
                         ? CFGEditor::joinOf(*Branch)
                         : nullptr;
  if (!Join || Join == &BB)
    return false;

  InstructionCost Cost = 0;
  std::array<BasicBlock *, 2> Arriving{&BB, &BB};
  for (unsigned Index : {0, 1})
    if (BasicBlock *Arm = Branch->getSuccessor(Index); Arm != Join) {
      if (isRarelyTaken(*Branch, Index, C.TTI))
        return false;
      Cost += speculationCost(*Arm, *Branch, C.TTI);
      Arriving[Index] = Arm;
    }
  if (!Cost.isValid() || Cost > MaxCost)
    return false;
  unsigned NumSelects = count_if(Join->phis(), [&](PHINode &Phi) {
    return Phi.getIncomingValueForBlock(Arriving[0]) !=
           Phi.getIncomingValueForBlock(Arriving[1]);
  });
  if (NumSelects > MaxSelects)
    return false;
  C.Editor.branchToSelect(*Branch);
  return true;
}

} // namespace flowkeep
