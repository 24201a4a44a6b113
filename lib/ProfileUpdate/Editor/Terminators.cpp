/// \file
/// Edits that replace or rewrite a terminator.

#include "Evidence/Origin.h"
#include "ProfileUpdate/Editor/Edit.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace flowkeep {

static SmallVector<Count, 2>
inheritedCounts(const FunctionProfile &P, ArrayRef<CFGEditor::Sources> Flow) {
  SmallDenseMap<std::pair<BasicBlock *, unsigned>, unsigned, 8> Heirs;
  for (const CFGEditor::Sources &Edges : Flow)
    for (Edge E : Edges)
      ++Heirs[{E.From, E.Index}];
  SmallVector<Count, 2> Counts;
  for (const CFGEditor::Sources &Edges : Flow) {
    Count &Total = Counts.emplace_back(Count::zero());
    for (Edge E : Edges)
      Total =
          add(Total, P.count(E).share(Count::exact(1),
                                      Count::exact(Heirs[{E.From, E.Index}])));
  }
  return Counts;
}

static void inheritMetadata(Instruction &New, const Instruction &Old,
                            ArrayRef<CFGEditor::Sources> Flow) {
  New.copyMetadata(Old, {LLVMContext::MD_dbg, LLVMContext::MD_loop,
                         LLVMContext::MD_annotation});
  for (const CFGEditor::Sources &Edges : Flow)
    for (Edge E : Edges)
      for (unsigned Kind : {LLVMContext::MD_loop, LLVMContext::MD_prof,
                            LLVMContext::MD_unpredictable})
        if (!New.hasMetadata(Kind) &&
            (Kind == LLVMContext::MD_loop || Flow.size() > 1))
          New.setMetadata(Kind, E.From->getTerminator()->getMetadata(Kind));
}

void CFGEditor::replaceTerminator(BasicBlock &BB, Instruction &New,
                                  ArrayRef<Sources> Flow) {
  assert(New.getNumSuccessors() == Flow.size());
  Edit Scope(*this, "replaceTerminator");
  Instruction &Old = *BB.getTerminator();
  SmallVector<Count, 2> Counts = inheritedCounts(P, Flow);
  BlockCounts &Own = P.at(BB);
  // The parts may be estimates while their total is exact.
  if (Counts.size() == 1 && Own.isSealed() && Own.Executions.isExact())
    Counts.front() = Own.Executions;
  Own.Edges = Counts;
  inheritMetadata(New, Old, Flow);

  struct Arrival {
    unsigned NumEdges = 0;
    BasicBlock *Like = nullptr;
  };
  SmallVector<BasicBlock *> Before(successors(&BB));
  // New targets come first: they may read phis that losing an edge deletes.
  SmallMapVector<BasicBlock *, Arrival, 4> Targets;
  for (auto [Target, Edges] : zip(successors(&New), Flow)) {
    Arrival &A = Targets[Target];
    ++A.NumEdges;
    if (!Edges.empty() && !A.Like)
      A.Like = Edges.front().From;
  }
  for (BasicBlock *Target : Before)
    Targets.try_emplace(Target);
  WeakVH Condition = isa<SwitchInst, IndirectBrInst>(Old) || Before.size() == 2
                         ? Old.getOperand(0)
                         : nullptr;
  New.insertBefore(Old.getIterator());
  Old.eraseFromParent();
  for (auto [Target, A] : Targets)
    setPhiEntries(*Target, BB, A.NumEdges, A.Like ? *A.Like : BB);
  eraseIfDead(Condition);
  updateWeights(New, Counts);
  updateDominators(DTU, BB, Before);
}

void CFGEditor::foldBranch(Edge Kept) {
  Edit Scope(*this, "foldBranch");
  Sources All;
  for (unsigned Index : seq(succ_size(Kept.From)))
    All.push_back({Kept.From, Index});
  replaceTerminator(*Kept.From, *BranchInst::Create(Kept.target()), All);
}

void CFGEditor::invertBranch(BranchInst &Branch) {
  Edit Scope(*this, "invertBranch");
  IRBuilder<> Builder(&Branch);
  InvertBranch(&Branch, Builder);
  branchWasInverted(*Branch.getParent());
}

void CFGEditor::branchWasInverted(BasicBlock &BB) {
  Edit Scope(*this, "branchWasInverted");
  SmallVector<Count, 2> &Edges = P.at(BB).Edges;
  std::swap(Edges[0], Edges[1]);
}

void CFGEditor::removeCases(SwitchInst &Switch,
                            function_ref<bool(unsigned)> Remove) {
  Edit Scope(*this, "removeCases");
  BasicBlock &BB = *Switch.getParent();
  SwitchInst *New = SwitchInst::Create(
      Switch.getCondition(), Switch.getDefaultDest(), Switch.getNumCases());
  SmallVector<Sources> Flow{{{&BB, 0}}};
  for (auto Case : Switch.cases()) {
    Edge Old{&BB, Case.getSuccessorIndex()};
    if (!Remove(Old.Index)) {
      New->addCase(Case.getCaseValue(), Case.getCaseSuccessor());
      Flow.push_back({Old});
    } else if (Old.target() == Switch.getDefaultDest()) {
      Flow.front().push_back(Old);
    }
  }
  replaceTerminator(BB, *New, Flow);
}

bool CFGEditor::foldToCommonDestination(BranchInst &Branch,
                                        const TargetTransformInfo *TTI,
                                        unsigned BonusThreshold) {
  Edit Scope(*this, "foldToCommonDestination");
  BasicBlock &BB = *Branch.getParent();

  // The utility picks the predecessor, and may invert its branch.
  SmallVector<std::pair<Edge, BasicBlock *>, 4> Candidates;
  for (BasicBlock *Pred : predecessors(&BB))
    if (auto *First = dyn_cast<BranchInst>(Pred->getTerminator());
        First && First->isConditional()) {
      unsigned Index = First->getSuccessor(0) == &BB ? 0 : 1;
      if (BasicBlock *Other = First->getSuccessor(1 - Index);
          is_contained(Branch.successors(), Other))
        Candidates.push_back({{Pred, Index}, Other});
    }
  if (Candidates.empty() || BB.getUniqueSuccessor() ||
      any_of(BB,
             [](Instruction &I) {
               return isRealCall(I) || I.mayHaveSideEffects();
             }) ||
      !foldBranchToCommonDest(&Branch, DTU, nullptr, TTI, BonusThreshold))
    return Scope.cancel();

  for (auto [Into, Common] : Candidates) {
    if (is_contained(successors(Into.From), &BB))
      continue;
    Count Through = P.count(Into),
          Direct = P.count(Edge{Into.From, 1 - Into.Index});
    BlockCounts &Second = P.at(BB);
    SmallVector<Count, 2> Shares = apportion(Through, Second.Edges);
    Second.Executions = subtract(Second.Executions, Through);
    for (auto [Left, Share] : zip(Second.Edges, Shares))
      Left = subtract(Left, Share);
    if (!Through.isExactZero())
      demoteSelects(P, BB);

    auto &Merged = cast<BranchInst>(*Into.From->getTerminator());
    bool IsOr = Merged.getSuccessor(0) == Common;
    unsigned ToCommon = Branch.getSuccessor(0) == Common ? 0 : 1;
    Count Either = add(Direct, Shares[ToCommon]),
          Neither = Shares[1 - ToCommon];
    SmallVector<Count, 2> &Edges = P.at(*Into.From).Edges;
    Edges = {IsOr ? Either : Neither, IsOr ? Neither : Either};
    updateWeights(Merged, Edges);
    setOrigins(Merged, {});
    // A logical and or or tests the first condition alone.
    if (auto *Select = dyn_cast<SelectInst>(Merged.getCondition())) {
      SelectCounts Arms{IsOr ? Direct : Through, IsOr ? Through : Direct};
      P.at(*Select) = Arms;
      updateWeights(*Select, {Arms.True, Arms.False});
    }
  }
  return true;
}

} // namespace flowkeep
