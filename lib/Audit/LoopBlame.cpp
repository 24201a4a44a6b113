#include "Audit/LoopBlame.h"
#include "ProfileUpdate/Tracker/Snapshot.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace flowkeep {

void LoopBlame::start(Function &Looping) {
  F = &Looping;
  note("");
}

void LoopBlame::note(StringRef Pass) {
  if (!F)
    return;
  if (First.empty())
    First = Pass;
  Marks.resize(std::max<size_t>(Marks.size(), F->getMaxBlockNumber()));
  for (BasicBlock &BB : *F) {
    Mark &Old = Marks[BB.getNumber()];
    Mark New{nullptr, 0, succ_size(&BB) > 1, Old.Pass};
    if (New.IsConditional) {
      New.Weights = BB.getTerminator()->getMetadata(LLVMContext::MD_prof);
      for (BasicBlock *Succ : successors(&BB))
        New.Targets = (New.Targets * 1000003) + Succ->getNumber();
    }
    bool IsReweighed =
        New.IsConditional != Old.IsConditional || New.Weights != Old.Weights;
    if (IsReweighed || (New.Targets != Old.Targets && Old.Pass.empty()))
      New.Pass = Pass;
    if (IsReweighed && FirstOnBranch.empty())
      FirstOnBranch = Pass;
    New.Condition = conditionOf(BB.back());
    if (New.Condition != Old.Condition && FirstOnCondition.empty())
      FirstOnCondition = Pass;
    Old = New;
  }
}

StringRef LoopBlame::passFor(const Instruction &I) const {
  unsigned Block = I.getParent()->getNumber();
  return I.isTerminator() && Block < Marks.size() ? Marks[Block].Pass : "";
}

std::optional<StringRef> LoopBlame::mainPass() const {
  for (StringRef Pass : {FirstOnBranch, FirstOnCondition, First})
    if (!Pass.empty())
      return Pass;
  return std::nullopt;
}

} // namespace flowkeep
