/// \file
/// Turns a switch whose cases are one run of values, with one target, into a
/// branch on a range test.

#include "Transforms/SimplifyCFG/Folds.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace flowkeep {

bool foldSwitchRange(BasicBlock &BB, FoldContext &C) {
  auto *Switch = dyn_cast<SwitchInst>(BB.getTerminator());
  if (!Switch || Switch->getNumCases() == 0)
    return false;
  unsigned NumCases = Switch->getNumCases();
  BasicBlock *Target = Switch->getSuccessor(1);
  if ((NumCases > 1 && !C.Options.ConvertSwitchRangeToICmp) ||
      !all_equal(drop_begin(successors(&BB))))
    return false;

  APInt Low = Switch->case_begin()->getCaseValue()->getValue(), High = Low;
  CFGEditor::Sources Inside;
  for (auto Case : Switch->cases()) {
    Low = APIntOps::smin(Low, Case.getCaseValue()->getValue());
    High = APIntOps::smax(High, Case.getCaseValue()->getValue());
    Inside.push_back({&BB, Case.getSuccessorIndex()});
  }
  APInt Span = High - Low;
  if (Span != NumCases - 1)
    return false;
  if (Span.isAllOnes()) {
    C.Editor.foldBranch(Inside.front());
    return true;
  }

  IRBuilder<> Builder(Switch);
  Value *Tested = Switch->getCondition();
  Value *InRange = nullptr;
  if (NumCases == 1) {
    InRange = Builder.CreateICmpEQ(Tested, Builder.getInt(Low), "cond");
  } else {
    Value *Offset =
        Low.isZero()
            ? Tested
            : Builder.CreateAdd(Tested, Builder.getInt(-Low), "offset");
    InRange =
        Builder.CreateICmpULT(Offset, Builder.getInt(Span + 1), "in.range");
  }
  C.Editor.replaceTerminator(
      BB, *BranchInst::Create(Target, Switch->getDefaultDest(), InRange),
      {Inside, {{&BB, 0}}});
  return true;
}

} // namespace flowkeep
