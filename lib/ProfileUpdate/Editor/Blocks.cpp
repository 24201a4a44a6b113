/// \file
/// Edits that split, merge and delete blocks.

#include "Profile/Leaks.h"
#include "ProfileUpdate/Editor/Edit.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace flowkeep {

BasicBlock &CFGEditor::splitBlock(Instruction &At) {
  Edit Scope(*this, "splitBlock");
  BasicBlock &Head = *At.getParent();
  P.at(Head);
  BasicBlock &Tail = *SplitBlock(&Head, At.getIterator(), DTU);
  blockWasSplit(Head, Tail);
  return Tail;
}

void CFGEditor::blockWasSplit(BasicBlock &Head, BasicBlock &Tail) {
  Edit Scope(*this, "blockWasSplit");
  auto [First, Second] = cutBlock(P.at(Head), Head, Tail);
  Second.Edges.resize(succ_size(&Tail));
  P.at(Head) = std::move(First);
  P.at(Tail) = std::move(Second);
}

bool CFGEditor::mergeIntoPredecessor(BasicBlock &BB) {
  Edit Scope(*this, "mergeIntoPredecessor");
  BasicBlock *Into = BB.getUniquePredecessor();
  if (!Into || !MergeBlockIntoPredecessor(&BB, DTU))
    return Scope.cancel();
  blockWasMerged(*Into, &BB);
  return true;
}

void CFGEditor::blockWasMerged(BasicBlock &Into, const BasicBlock *Gone) {
  Edit Scope(*this, "blockWasMerged");
  std::optional<BlockCounts> Second = P.erase(Gone);
  if (!Second) {
    blocksWereChanged(&Into);
    return;
  }
  BlockCounts &First = P.at(Into);
  if (First.isSealed() &&
      Second->Executions.quality() > First.Executions.quality())
    First.Executions = Second->Executions;
  First.Edges = std::move(Second->Edges);
  First.Exits = Second->Exits;
  First.Leaked = add(First.Leaked, Second->Leaked);
  First.Gained = add(First.Gained, Second->Gained);
}

void CFGEditor::deleteBlock(BasicBlock &BB) {
  Edit Scope(*this, "deleteBlock");
  DeleteDeadBlock(&BB, DTU, /*KeepOneInputPHIs=*/true);
  blockWasDeleted(&BB);
}

bool CFGEditor::deleteUnreachableBlocks() {
  Edit Scope(*this, "deleteUnreachableBlocks");
  BitVector Reachable = reachableBlocks(P.function());
  SmallVector<BasicBlock *> Dead;
  for (BasicBlock &BB : P.function())
    if (!Reachable[BB.getNumber()] && !(DTU && DTU->isBBPendingDeletion(&BB)))
      Dead.push_back(&BB);
  if (Dead.empty())
    return Scope.cancel();
  DeleteDeadBlocks(Dead, DTU);
  for (BasicBlock *BB : Dead)
    blockWasDeleted(BB);
  return true;
}

void CFGEditor::blockWasDeleted(const BasicBlock *Gone) {
  Edit Scope(*this, "blockWasDeleted");
  P.erase(Gone);
}

BasicBlock &CFGEditor::mergeExits(ArrayRef<BasicBlock *> Exits) {
  Edit Scope(*this, "mergeExits");
  Function &F = P.function();
  Instruction *Exit = Exits.front()->getTerminator()->clone();
  auto *Common = BasicBlock::Create(F.getContext(),
                                    Twine("common.") + Exit->getOpcodeName(),
                                    &F, Exits.back()->getNextNode());
  Exit->insertInto(Common, Common->end());
  PHINode *Result = nullptr;
  if (Exit->getNumOperands()) {
    Result = PHINode::Create(Exit->getOperand(0)->getType(), Exits.size(),
                             Common->getName() + ".op", Common->begin());
    Exit->setOperand(0, Result);
  }

  Count Total = Count::zero();
  for (BasicBlock *BB : Exits) {
    BlockCounts &Counts = P.at(*BB);
    Counts.Edges = {std::exchange(Counts.Exits, Count::zero())};
    Total = add(Total, Counts.Edges.front());

    Instruction *Old = BB->getTerminator();
    if (Result)
      Result->addIncoming(Old->getOperand(0), BB);
    Exit->applyMergedLocation(Exit->getDebugLoc(), Old->getDebugLoc());
    IRBuilder<>(Old).CreateBr(Common);
    Old->eraseFromParent();
    updateDominators(DTU, *BB, {});
  }
  P.at(*Common) = {Total, {}, Total};
  return *Common;
}

void CFGEditor::blocksWereChanged(ArrayRef<BasicBlock *> Blocks) {
  Edit Scope(*this, "blocksWereChanged");
  // Code may have moved between these blocks, and taken its leaks along.
  bool Leaked = false, Gained = false;
  for (BasicBlock *BB : Blocks) {
    BlockCounts &Old = P.at(*BB);
    Leaked |= !Old.Leaked.isExactZero();
    Gained |= !Old.Gained.isExactZero() || any_of(*BB, returnsTwice);
  }
  for (BasicBlock *BB : Blocks) {
    Count Calls = P.entryCount();
    P.erase(BB);
    BlockCounts &New = P.at(*BB);
    if (BB->isEntryBlock())
      New.Executions = Calls;
    if (any_of(*BB, mayLeak)) {
      if (Leaked || Gained || isa<UnreachableInst>(BB->getTerminator()))
        New.Leaked = Count::unknown();
      if (Gained)
        New.Gained = Count::unknown();
    }
    demoteSelects(P, *BB);
  }
}

} // namespace flowkeep
