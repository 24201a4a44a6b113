/// \file
/// Removes blocks that only jump on. Edges keep their successor indices, so no
/// count changes.

#include "ProfileUpdate/Editor/Edit.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace flowkeep {

static bool isForwarder(BasicBlock &BB, BasicBlock &Target) {
  auto *Jump = dyn_cast<BranchInst>(BB.getFirstNonPHIIt());
  return Jump && Jump->isUnconditional() && &BB != &Target &&
         !pred_empty(&BB) && !BB.hasAddressTaken() &&
         // Entries of an indirectbr with one target could not be told apart.
         none_of(predecessors(&BB), [](BasicBlock *Pred) {
           return isa<IndirectBrInst>(Pred->getTerminator());
         });
}

/// LLVM's utility walks all predecessors of the target for each block that it
/// removes, which is quadratic at the join of a large switch. This removes many
/// at once, if they have no phi or loop metadata. Returns those that it
/// emptied.
static SmallVector<BasicBlock *> bypassAll(ArrayRef<BasicBlock *> Forwarders,
                                           BasicBlock &Target,
                                           DomTreeUpdater *DTU) {
  SmallVector<std::pair<PHINode *, DenseMap<BasicBlock *, Value *>>> Phis;
  for (PHINode &Phi : Target.phis()) {
    auto &Incoming = Phis.emplace_back(&Phi, Phi.getNumIncomingValues()).second;
    for (auto [BB, V] : zip(Phi.blocks(), Phi.incoming_values()))
      Incoming[BB] = V;
  }

  SmallSetVector<BasicBlock *, 8> Bypassed;
  SmallVector<DominatorTree::UpdateType> Updates;
  for (BasicBlock *BB : Forwarders) {
    SmallVector<BasicBlock *, 4> Preds(predecessors(BB));
    if (any_of(Phis, [&](auto &Phi) {
          Value *Own = Phi.second.at(BB);
          return any_of(Preds, [&](BasicBlock *Pred) {
            return Phi.second.lookup_or(Pred, Own) != Own;
          });
        }))
      continue;
    for (BasicBlock *Pred : Preds) {
      for (auto &[Phi, Incoming] : Phis) {
        Value *Own = Incoming.at(BB);
        Phi->addIncoming(Own, Pred);
        Incoming[Pred] = Own;
      }
      Updates.append({{DominatorTree::Insert, Pred, &Target},
                      {DominatorTree::Delete, Pred, BB}});
    }
    Updates.emplace_back(DominatorTree::Delete, BB, &Target);
    BB->getTerminator()->eraseFromParent();
    new UnreachableInst(BB->getContext(), BB);
    BB->replaceAllUsesWith(&Target);
    Bypassed.insert(BB);
  }
  for (PHINode &Phi : Target.phis())
    Phi.removeIncomingValueIf([&](unsigned Index) {
      return Bypassed.contains(Phi.getIncomingBlock(Index));
    });
  if (DTU)
    DTU->applyUpdatesPermissive(Updates);
  return to_vector(Bypassed);
}

bool CFGEditor::removeForwarders(BasicBlock &Target,
                                 function_ref<bool(BasicBlock &)> Wanted) {
  constexpr unsigned LargeJoin = 32;
  Edit Scope(*this, "removeForwarders");
  bool IsLarge = Target.hasNPredecessorsOrMore(LargeJoin);
  SmallVector<BasicBlock *, 8> Plain, Others;
  for (BasicBlock *BB : predecessors(&Target))
    if (isForwarder(*BB, Target) && Wanted(*BB)) {
      bool IsPlain = BB->phis().empty() &&
                     !BB->getTerminator()->hasMetadata(LLVMContext::MD_loop);
      (IsLarge && IsPlain ? Plain : Others).push_back(BB);
    }

  SmallVector<BasicBlock *> Gone;
  if (!Plain.empty()) {
    Gone = bypassAll(Plain, Target, DTU);
    DeleteDeadBlocks(Gone, DTU);
  }
  bool Changed = false;
  for (BasicBlock *BB : Others) {
    if (!TryToSimplifyUncondBranchFromEmptyBlock(BB, DTU))
      continue;
    // Where phis conflict, the utility moves some predecessors and keeps the
    // block.
    if (is_contained(predecessors(&Target), BB)) {
      Count Left = Count::zero();
      for (Edge E : edgesInto(*BB))
        Left = add(Left, P.count(E));
      P.at(*BB) = {Left, {Left}};
      Changed = true;
    } else {
      Gone.push_back(BB);
    }
  }
  for (BasicBlock *BB : Gone)
    blockWasDeleted(BB);
  return Changed || !Gone.empty() || Scope.cancel();
}

} // namespace flowkeep
