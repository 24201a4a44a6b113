#include "Audit/LoopBlame.h"
#include "Profile/Sites.h"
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
  SmallPtrSet<const Value *, 32> Present;
  if (!Selects.empty())
    Present.insert_range(make_pointer_range(*F));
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
    for (SelectInst &Select : countedSelects(BB)) {
      SelectMark &Was = Selects[&Select];
      const MDNode *Weights = Select.getMetadata(LLVMContext::MD_prof);
      // Merging two blocks moves a select, but does not change when it runs.
      bool IsMoved = Was.Block != &BB && Present.contains(Was.Block);
      bool IsChanged = !Was.Block || IsMoved || Was.Weights != Weights ||
                       Was.Condition != Select.getCondition();
      Was = {Weights, &BB, Select.getCondition(), IsChanged ? Pass : Was.Pass};
    }
  }
}

StringRef LoopBlame::passFor(const Instruction &I) const {
  unsigned Block = I.getParent()->getNumber();
  if (!I.isTerminator())
    return Selects.lookup(&I).Pass;
  return Block < Marks.size() ? Marks[Block].Pass : "";
}

std::optional<StringRef> LoopBlame::mainPass() const {
  for (StringRef Pass : {FirstOnBranch, FirstOnCondition, First})
    if (!Pass.empty())
      return Pass;
  return std::nullopt;
}

} // namespace flowkeep
