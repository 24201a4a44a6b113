/// \file
/// Edits that trade a two-way branch for selects, and back.

#include "Profile/Arithmetic.h"
#include "ProfileUpdate/Editor/Edit.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace flowkeep {

/// Whether \p Arm is entered only from one edge, and can be taken apart.
static bool isOwnArm(const BasicBlock &Arm, const BranchInst &Branch) {
  return Arm.getSinglePredecessor() && &Arm != Branch.getParent() &&
         Arm.phis().empty() && !Arm.hasAddressTaken();
}

BasicBlock *CFGEditor::joinOf(const BranchInst &Branch) {
  if (!Branch.isConditional())
    return nullptr;
  auto Beyond = [&](BasicBlock *Arm) -> BasicBlock * {
    auto *Jump = dyn_cast<BranchInst>(Arm->getTerminator());
    return Jump && Jump->isUnconditional() && isOwnArm(*Arm, Branch)
               ? Jump->getSuccessor(0)
               : nullptr;
  };
  BasicBlock *True = Branch.getSuccessor(0), *False = Branch.getSuccessor(1);
  if (Beyond(True) == False)
    return False;
  if (Beyond(False) == True)
    return True;
  return Beyond(True) == Beyond(False) ? Beyond(True) : nullptr;
}

/// Makes each phi of \p Join take, from \p True, the value that it would have
/// had from \p True or \p False. Returns the selects that this needs.
static SmallVector<SelectInst *>
selectIncoming(BasicBlock &Join, BasicBlock &True, BasicBlock &False,
               BranchInst &Branch, Instruction &Before) {
  SmallVector<SelectInst *> Selects;
  for (PHINode &Phi : Join.phis()) {
    Value *IfTrue = Phi.getIncomingValueForBlock(&True),
          *IfFalse = Phi.getIncomingValueForBlock(&False);
    if (IfTrue == IfFalse)
      continue;
    SelectInst *Select =
        SelectInst::Create(Branch.getCondition(), IfTrue, IfFalse,
                           Phi.hasName() ? Phi.getName() + ".sel" : "",
                           Before.getIterator(), &Branch);
    Select->setDebugLoc(Branch.getDebugLoc());
    Select->copyIRFlags(&Phi);
    Phi.setIncomingValueForBlock(&True, Select);
    Selects.push_back(Select);
  }
  return Selects;
}

void CFGEditor::branchToSelect(BranchInst &Branch) {
  Edit Scope(*this, "branchToSelect");
  BasicBlock &Head = *Branch.getParent(), &Join = *joinOf(Branch);
  SelectCounts Arms{P.count(Edge{&Head, 0}), P.count(Edge{&Head, 1})};
  Sources Arriving;
  for (unsigned Index : {0, 1}) {
    BasicBlock *Arm = Branch.getSuccessor(Index);
    Arriving.push_back(Arm == &Join ? Edge{&Head, Index} : Edge{Arm, 0});
    if (Arm == &Join)
      continue;
    if (!P.count(Edge{&Head, 1 - Index}).isExactZero())
      demoteSelects(P, *Arm);
    hoistAllInstructionsInto(&Head, &Branch, Arm);
  }
  for (SelectInst *Select : selectIncoming(Join, *Arriving[0].From,
                                           *Arriving[1].From, Branch, Branch))
    P.at(*Select) = Arms;
  replaceTerminator(Head, *BranchInst::Create(&Join), Arriving);
  for (Edge E : Arriving)
    if (E.From != &Head)
      deleteBlock(*E.From);
}

BranchInst &CFGEditor::selectToBranch(SelectInst &Select) {
  assert(isCountedSelect(Select));
  Edit Scope(*this, "selectToBranch");
  SelectCounts Arms = P.counts(Select);
  BasicBlock &Head = *Select.getParent();
  // A select on poison is poison, but a branch on it is undefined.
  Value *Condition = Select.getCondition();
  if (!isGuaranteedNotToBeUndefOrPoison(Condition))
    Condition = IRBuilder<>(&Select).CreateFreeze(Condition);

  BasicBlock &Tail = splitBlock(Select);
  Edge True =
      addEdge(cast<BranchInst>(*Head.getTerminator()), *Condition, Arms.True);
  if (Arms.True.isKnown() && Arms.False.isKnown())
    P.at(Head).Edges = {Arms.True, Arms.False};
  auto &Branch = cast<BranchInst>(*Head.getTerminator());
  Branch.copyMetadata(Select, {LLVMContext::MD_dbg, LLVMContext::MD_prof,
                               LLVMContext::MD_unpredictable});
  BasicBlock &Arm = splitEdge(True);

  PHINode *Phi = PHINode::Create(Select.getType(), 2, "", Tail.begin());
  Phi->addIncoming(Select.getTrueValue(), &Arm);
  Phi->addIncoming(Select.getFalseValue(), &Head);
  Phi->setDebugLoc(Select.getDebugLoc());
  Phi->takeName(&Select);
  Select.replaceAllUsesWith(Phi);
  Select.eraseFromParent();
  return Branch;
}

static bool mustStayApart(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return I.getType()->isTokenTy() || isa<AllocaInst, CallBrInst>(I) ||
         (Call && (Call->cannotMerge() || Call->isConvergent()));
}

bool CFGEditor::canMergeArms(const BranchInst &Branch) {
  if (!Branch.isConditional())
    return false;
  const BasicBlock &True = *Branch.getSuccessor(0),
                   &False = *Branch.getSuccessor(1);
  if (!isOwnArm(True, Branch) || !isOwnArm(False, Branch))
    return false;
  SmallDenseMap<const Value *, const Value *> Twin;
  auto Same = [&](const Value *A, const Value *B) {
    return A == Twin.lookup_or(B, B);
  };
  // Terminators only match each other, so the blocks are of one length.
  for (auto [A, B] : zip(True, False)) {
    if (!A.isSameOperationAs(&B) || mustStayApart(A) ||
        !equal(A.operand_values(), B.operand_values(), Same))
      return false;
    if (const auto *Switch = dyn_cast<SwitchInst>(&A))
      for (auto [X, Y] : zip(Switch->cases(), cast<SwitchInst>(B).cases()))
        if (X.getCaseValue() != Y.getCaseValue())
          return false;
    Twin[&B] = &A;
  }
  // A select before the terminator cannot choose that terminator's result.
  for (const BasicBlock *Succ : successors(&True))
    for (const PHINode &Phi : Succ->phis()) {
      const Value *A = Phi.getIncomingValueForBlock(&True),
                  *B = Phi.getIncomingValueForBlock(&False);
      if (!Same(A, B) &&
          (A == True.getTerminator() || B == False.getTerminator()))
        return false;
    }
  return true;
}

void CFGEditor::mergeArms(BranchInst &Branch) {
  Edit Scope(*this, "mergeArms");
  BasicBlock &Head = *Branch.getParent(), &Kept = *Branch.getSuccessor(0),
             &Twin = *Branch.getSuccessor(1);
  forEachPair(P.at(Kept), P.at(Twin), [](Count &A, Count B) { A = add(A, B); });
  for (auto [A, B] : zip(Kept, Twin)) {
    if (isCountedSelect(A)) {
      SelectCounts More = P.counts(cast<SelectInst>(B)),
                   &Arms = P.at(cast<SelectInst>(A));
      Arms = {add(Arms.True, More.True), add(Arms.False, More.False)};
    }
    MDNode *Weights = A.getMetadata(LLVMContext::MD_prof);
    combineMetadataForCSE(&A, &B, /*DoesKMove=*/true);
    if (A.isTerminator() && !A.hasMetadata(LLVMContext::MD_prof))
      A.setMetadata(LLVMContext::MD_prof,
                    Weights ? Weights : B.getMetadata(LLVMContext::MD_prof));
    A.andIRFlags(&B);
    A.applyMergedLocation(A.getDebugLoc(), B.getDebugLoc());
    // What one arm says of a variable need not hold in the other.
    for (DbgVariableRecord &Record : filterDbgVars(A.getDbgRecordRange()))
      if (Record.isDbgValue())
        Record.setKillLocation();
    B.replaceAllUsesWith(&A);
  }

  // The selects come after the arm's calls, which may not all return.
  BlockCounts &Merged = P.at(Kept);
  SelectCounts Arms{P.count(Edge{&Head, 0}), P.count(Edge{&Head, 1})};
  if (!Merged.isSealed())
    Arms = {Arms.True.demoted(), Arms.False.demoted()};
  for (BasicBlock *Succ :
       SmallSetVector<BasicBlock *, 4>(from_range, successors(&Kept)))
    for (SelectInst *Select :
         selectIncoming(*Succ, Kept, Twin, Branch, *Kept.getTerminator()))
      P.at(*Select) = Arms;

  foldBranch({&Head, 0});
  deleteBlock(Twin);
  mergeIntoPredecessor(Kept);
}

} // namespace flowkeep
