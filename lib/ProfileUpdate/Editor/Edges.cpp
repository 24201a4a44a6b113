/// \file
/// Edits of a single edge.

#include "Profile/Leaks.h"
#include "Profile/Metadata.h"
#include "ProfileUpdate/Editor/Edit.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace flowkeep {

bool CFGEditor::canSplitEdge(Edge E) {
  return !isa<IndirectBrInst>(E.From->getTerminator()) &&
         !E.target()->isEHPad();
}

BasicBlock &CFGEditor::splitEdge(Edge E) {
  assert(canSplitEdge(E));
  Edit Scope(*this, "splitEdge");
  SmallVector<BasicBlock *> Before(successors(E.From));
  // Unlike SplitEdge, this goes by successor index. The edge need not be
  // critical.
  BasicBlock &Middle =
      *SplitKnownCriticalEdge(E.From->getTerminator(), E.Index);
  if (DTU) {
    SmallVector<DominatorTree::UpdateType, 3> Updates{
        {DominatorTree::Insert, E.From, &Middle},
        {DominatorTree::Insert, &Middle, Before[E.Index]}};
    if (count(Before, Before[E.Index]) == 1)
      Updates.emplace_back(DominatorTree::Delete, E.From, Before[E.Index]);
    DTU->applyUpdates(Updates);
  }
  edgeWasSplit(E);
  return Middle;
}

void CFGEditor::edgeWasSplit(Edge E) {
  Edit Scope(*this, "edgeWasSplit");
  P.at(*E.target()) = {P.count(E), {P.count(E)}};
}

/// Demotes the counts on the paths from \p Start to \p Rejoin. Edges that leave
/// those paths keep theirs, since the flow that moves did not take them.
void CFGEditor::forgetBetween(BasicBlock &Start, BasicBlock *Rejoin,
                              BasicBlock &Source) {
  SmallSetVector<BasicBlock *, 16> Ahead, Between;
  auto Visit = [&](BasicBlock *BB) {
    if (!Rejoin || (BB != Rejoin && BB != &Source))
      Ahead.insert(BB);
  };
  Visit(&Start);
  for (size_t Next = 0; Next != Ahead.size(); ++Next)
    for_each(successors(Ahead[Next]), Visit);

  if (Rejoin)
    Between.insert(Rejoin);
  else
    Between = Ahead;
  for (size_t Next = 0; Next != Between.size(); ++Next)
    for (BasicBlock *Pred : predecessors(Between[Next]))
      if (Ahead.contains(Pred))
        Between.insert(Pred);

  for (BasicBlock *BB : Between) {
    if (BB == Rejoin)
      continue;
    BlockCounts &Counts = P.at(*BB);
    Counts.Executions = Counts.Executions.demoted();
    for (auto [Succ, Taken] : zip(successors(BB), Counts.Edges))
      if (Between.contains(Succ))
        Taken = Taken.demoted();
    if (!Rejoin && isExit(*BB))
      Counts.Exits = Counts.Exits.demoted();
    if (!Rejoin && any_of(*BB, mayLeak))
      Counts.Leaked = Counts.Leaked.demoted();
    demoteSelects(P, *BB);
  }
}

void CFGEditor::redirectEdge(Edge E, BasicBlock &Target, BasicBlock *Rejoin) {
  Edit Scope(*this, "redirectEdge");
  BasicBlock &From = *E.From, &Old = *E.target();
  if (&Old == &Target) {
    Scope.cancel();
    return;
  }
  if (!P.count(E).isExactZero()) {
    forgetBetween(Old, Rejoin, From);
    forgetBetween(Target, Rejoin, From);
  }

  SmallVector<BasicBlock *> Before(successors(&From));
  for (PHINode &Phi : Target.phis()) {
    if (is_contained(Before, &Target))
      Phi.addIncoming(Phi.getIncomingValueForBlock(&From), &From);
    else if (int Index = Phi.getBasicBlockIndex(&Old); Index >= 0)
      Phi.addIncoming(
          Phi.getIncomingValue(Index)->DoPHITranslation(&Old, &From), &From);
  }
  setPhiEntries(Old, From, count(Before, &Old) - 1, From);
  From.getTerminator()->setSuccessor(E.Index, &Target);
  updateDominators(DTU, From, Before);
}

/// Takes \p Part out of \p Whole, guessing half if it is not given.
static Count splitOff(Count &Whole, Count Part) {
  if (!Part.isKnown())
    Part = Whole.share(Count::estimated(1), Count::estimated(2));
  Whole = subtract(Whole, Part);
  return Part;
}

Edge CFGEditor::addEdge(BranchInst &Jump, Value &Condition, Count Taken) {
  assert(Jump.isUnconditional());
  Edit Scope(*this, "addEdge");
  BasicBlock &BB = *Jump.getParent();
  BasicBlock *Target = Jump.getSuccessor(0);
  Count Rest = P.count(Edge{&BB, 0});
  Sources Both{{&BB, 0}};
  replaceTerminator(BB, *BranchInst::Create(Target, Target, &Condition),
                    {Both, Both});
  Taken = splitOff(Rest, Taken);
  P.at(BB).Edges = {Taken, Rest};
  return {&BB, 0};
}

Edge CFGEditor::addCase(SwitchInst &Switch, ConstantInt &Value, Count Taken) {
  Edit Scope(*this, "addCase");
  BasicBlock &BB = *Switch.getParent();
  SmallVector<Count, 2> &Edges = P.at(BB).Edges;
  Edges.push_back(splitOff(Edges.front(), Taken));
  Switch.addCase(&Value, Switch.getDefaultDest());
  for (PHINode &Phi : Switch.getDefaultDest()->phis())
    Phi.addIncoming(Phi.getIncomingValueForBlock(&BB), &BB);
  updateWeights(Switch, Edges);
  return {&BB, Switch.getNumSuccessors() - 1};
}

void CFGEditor::removeEdge(Edge E) {
  Edit Scope(*this, "removeEdge");
  Instruction *Terminator = E.From->getTerminator();
  if (auto *Switch = dyn_cast<SwitchInst>(Terminator)) {
    removeCases(*Switch, [&](unsigned Index) { return Index == E.Index; });
  } else if (auto *Invoke = dyn_cast<InvokeInst>(Terminator)) {
    assert(E.Index == 1 && "the normal edge of an invoke cannot be removed");
    P.at(*E.From).Edges.pop_back();
    clearCounts(*Invoke);
    changeToCall(Invoke, DTU);
  } else {
    foldBranch({E.From, 1 - E.Index});
  }
}

} // namespace flowkeep
