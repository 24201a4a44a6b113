/// \file
/// Removes switch cases that cannot be taken, or that go where the default
/// goes.

#include "Transforms/SimplifyCFG/Folds.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace flowkeep {

bool pruneSwitchCases(BasicBlock &BB, FoldContext &C) {
  auto *Switch = dyn_cast<SwitchInst>(BB.getTerminator());
  if (!Switch)
    return false;
  const DataLayout &DL = BB.getDataLayout();
  KnownBits Known = computeKnownBits(Switch->getCondition(), DL);
  unsigned MaxBits = ComputeMaxSignificantBits(Switch->getCondition(), DL);

  BitVector Needless(Switch->getNumSuccessors());
  for (auto Case : Switch->cases()) {
    const APInt &Value = Case.getCaseValue()->getValue();
    Needless[Case.getSuccessorIndex()] =
        Case.getCaseSuccessor() == Switch->getDefaultDest() ||
        isDeadEnd(*Case.getCaseSuccessor()) || Known.Zero.intersects(Value) ||
        !Known.One.isSubsetOf(Value) || Value.getSignificantBits() > MaxBits;
  }
  if (Needless.none())
    return false;
  C.Editor.removeCases(*Switch,
                       [&](unsigned Index) { return Needless.test(Index); });
  return true;
}

} // namespace flowkeep
