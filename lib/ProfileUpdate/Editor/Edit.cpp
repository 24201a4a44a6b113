#include "ProfileUpdate/Editor/Edit.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace flowkeep {

void demoteSelects(FunctionProfile &P, BasicBlock &BB) {
  for (SelectInst &Select : countedSelects(BB)) {
    SelectCounts &Arms = P.at(Select);
    Arms = {Arms.True.demoted(), Arms.False.demoted()};
  }
}

void setPhiEntries(BasicBlock &Target, BasicBlock &From, unsigned NumEdges,
                   BasicBlock &Like) {
  for (PHINode &Phi : make_early_inc_range(Target.phis())) {
    unsigned Present = count(Phi.blocks(), &From);
    if (NumEdges) {
      Value *Incoming = Phi.getIncomingValueForBlock(&Like);
      if (Present && &Like != &From)
        Phi.setIncomingValueForBlock(&From, Incoming);
      for (; Present < NumEdges; ++Present)
        Phi.addIncoming(Incoming, &From);
    }
    if (Present > NumEdges)
      Phi.removeIncomingValueIf([&](unsigned Index) {
        return Phi.getIncomingBlock(Index) == &From && Present-- > NumEdges;
      });
  }
}

void updateDominators(DomTreeUpdater *DTU, BasicBlock &BB,
                      ArrayRef<BasicBlock *> Before) {
  if (!DTU)
    return;
  SmallSetVector<BasicBlock *, 4> Old(from_range, Before),
      New(from_range, successors(&BB));
  SmallVector<DominatorTree::UpdateType, 4> Updates;
  for (BasicBlock *Succ : New)
    if (!Old.contains(Succ))
      Updates.emplace_back(DominatorTree::Insert, &BB, Succ);
  for (BasicBlock *Succ : Old)
    if (!New.contains(Succ))
      Updates.emplace_back(DominatorTree::Delete, &BB, Succ);
  DTU->applyUpdates(Updates);
}

void eraseIfDead(Value *V) {
  // While its address exists, a block cannot be merged.
  if (auto *Address = dyn_cast_or_null<BlockAddress>(V);
      Address && Address->use_empty()) {
    Address->destroyConstant();
    return;
  }
  SmallVector<WeakVH, 8> Work{V};
  while (!Work.empty()) {
    auto *I = dyn_cast_or_null<Instruction>(Work.pop_back_val());
    if (!I || isRealCall(*I) || !isInstructionTriviallyDead(I))
      continue;
    salvageDebugInfo(*I);
    append_range(Work, I->operand_values());
    I->eraseFromParent();
  }
}

} // namespace flowkeep
