#include "Instrument/TailCalls.h"
#include "Profile/Sites.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace flowkeep {

/// Returns the instruction that is sure to run after \p I, or null.
static Instruction *following(Instruction &I) {
  auto *Jump = dyn_cast<BranchInst>(&I);
  return Jump && Jump->isUnconditional()
             ? &*Jump->getSuccessor(0)->getFirstNonPHIIt()
             : I.getNextNode();
}

static bool onlyReturnsAfter(CallInst &Call) {
  constexpr unsigned MaxInstructions = 12;
  Instruction *I = following(Call);
  for (unsigned Left = MaxInstructions; I && Left; --Left, I = following(*I)) {
    if (isa<ReturnInst>(I))
      return true;
    // The probe of a select may need the call's result.
    if (!isa<BranchInst>(I) && !I->isLifetimeStartOrEnd() &&
        (isa<SelectInst>(I) || I->mayReadOrWriteMemory() ||
         !isSafeToSpeculativelyExecute(I)))
      return false;
  }
  return false;
}

SmallVector<CallInst *, 0> findTailCalls(Function &F) {
  SmallVector<CallInst *, 0> Calls;
  if (F.hasOptNone() || F.isPresplitCoroutine())
    return Calls;
  for (Instruction &I : make_filter_range(instructions(F), isRealCall))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && !Call->isMustTailCall() && onlyReturnsAfter(*Call))
      Calls.push_back(Call);
  return Calls;
}

void hoistProbesAbove(CallInst &Call) {
  SmallVector<Instruction *> Rest;
  for (Instruction *I = following(Call); I; I = following(*I))
    if (!I->isLifetimeStartOrEnd())
      Rest.push_back(I);
  if (none_of(Rest, [](Instruction *I) { return I->mayWriteToMemory(); }))
    return;

  // The copies that need the result go between the call and the old code.
  Instruction *Old = Call.getNextNode();
  SmallPtrSet<Value *, 4> NeedsResult{&Call};
  ValueToValueMapTy Copies;
  for (Instruction *I : Rest) {
    if (auto *Jump = dyn_cast<BranchInst>(I)) {
      for (PHINode &Phi : Jump->getSuccessor(0)->phis()) {
        Value *Incoming = Phi.getIncomingValueForBlock(Jump->getParent());
        Value *Copy = Copies.lookup(Incoming);
        Copies[&Phi] = Copy ? Copy : Incoming;
      }
      continue;
    }
    Instruction *Copy = I->clone();
    Copies[I] = Copy;
    RemapInstruction(Copy, Copies,
                     RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    if (Copy->isTerminator()) {
      changeToUnreachable(Old);
      ReplaceInstWithInst(Call.getParent()->getTerminator(), Copy);
    } else if (any_of(Copy->operand_values(), [&](Value *Operand) {
                 return NeedsResult.contains(Operand);
               })) {
      NeedsResult.insert(Copy);
      Copy->insertBefore(Old->getIterator());
    } else {
      Copy->insertBefore(Call.getIterator());
    }
  }
}

} // namespace flowkeep
