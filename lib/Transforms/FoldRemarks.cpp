#include "Transforms/FoldRemarks.h"
#include "Profile/Sites.h"
#include "ProfileUpdate/Tracker/Snapshot.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"

#define DEBUG_TYPE "simplifycfg-pu"

using namespace llvm;

namespace flowkeep {

FoldRemarks::FoldRemarks(Function &F) : F(F) {
  if (!OptimizationRemarkEmitter::allowExtraAnalysis(F, DEBUG_TYPE))
    return;
  SiteNames Names(*F.getParent());
  BitVector Reachable = reachableBlocks(F);
  for (BasicBlock &BB : F) {
    Instruction &Last = *BB.getTerminator();
    Blocks.push_back({&BB, &Last,
                      isConditionalBranch(Last) ? conditionOf(Last) : nullptr,
                      Names.of(BB), sourceLocation(Last), Last.getOpcode(),
                      Last.getNumSuccessors(), Reachable[BB.getNumber()],
                      &*BB.getFirstNonPHIOrDbg() == &Last});
  }
}

std::optional<FoldRemarks::Fold> FoldRemarks::foldOfBranch(const Block &Old) {
  if (Old.NumSuccessors < 2 || !Old.IsReachable)
    return std::nullopt;
  if (auto *Same = cast_or_null<Instruction>(Old.Terminator)) {
    if (Same->getNumSuccessors() != Old.NumSuccessors)
      return Fold{"ChangedCases", "changed the cases of the switch in block "};
    if (conditionOf(*Same) != Old.Condition)
      return Fold{"ChangedCondition", "changed the condition of block "};
    return std::nullopt;
  }
  if (Old.Opcode == Instruction::Invoke)
    return Fold{"RemovedUnwindEdge", "simplified the invoke in block "};
  auto *BB = cast_or_null<BasicBlock>(Old.Self);
  if (Old.Opcode == Instruction::Switch)
    return Fold{"FoldedSwitch", "folded the switch in block "};
  if (BB && isa<SwitchInst>(BB->getTerminator()))
    return Fold{"MadeSwitch", "made a switch of the branch in block "};
  return Fold{"FoldedBranch", "folded the branch in block "};
}

std::optional<FoldRemarks::Fold> FoldRemarks::foldOfBlock(const Block &Old) {
  if (Old.Self)
    return std::nullopt;
  if (!Old.IsReachable)
    return Fold{"RemovedUnreachable", "removed unreachable block "};
  if (Old.IsEmpty && Old.NumSuccessors == 1)
    return Fold{"RemovedEmpty", "removed empty block "};
  return Fold{"MergedBlock", "merged or removed block "};
}

void FoldRemarks::emit() const {
  if (Blocks.empty())
    return;
  OptimizationRemarkEmitter Remarks(&F);
  bool IsExplained = false;
  for (const Block &Old : Blocks)
    for (std::optional<Fold> Found : {foldOfBranch(Old), foldOfBlock(Old)})
      if (Found) {
        Remarks.emit(OptimizationRemark(DEBUG_TYPE, Found->Name, Old.Location,
                                        &F.front())
                     << Found->Text << ore::NV("Block", Old.Name) << " of "
                     << ore::NV("Function", &F));
        IsExplained = true;
      }
  if (!IsExplained)
    Remarks.emit(OptimizationRemark(DEBUG_TYPE, "Simplified", &F)
                 << "moved or simplified instructions in "
                 << ore::NV("Function", &F));
}

} // namespace flowkeep
