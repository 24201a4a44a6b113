#include "Profile/Leaks.h"
#include "Profile/Sites.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace flowkeep {

bool returnsTwice(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return false;
  const Function *Callee = Call->getCalledFunction();
  return Call->hasFnAttr(Attribute::ReturnsTwice) ||
         (Callee && Callee->arg_empty() && Callee->getName() == "fork");
}

bool mayLeak(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  // Nothing can be put between a musttail call and its return, so the call
  // counts as the exit.
  if (!Call || Call->isMustTailCall())
    return false;
  return !Call->willReturn() || Call->mayThrow() || returnsTwice(I);
}

bool landsEveryException(const InvokeInst &Invoke) {
  const LandingPadInst *Pad = Invoke.getUnwindDest()->getLandingPadInst();
  return Pad && (Pad->isCleanup() || any_of(Pad->operands(), [](const Use &U) {
                   return isa<ConstantPointerNull>(U);
                 }));
}

std::pair<BlockCounts, BlockCounts> cutBlock(const BlockCounts &Whole,
                                             InstRange Head, InstRange Tail) {
  BlockCounts First{Whole.Executions, {}}, Second = Whole;
  // Only the net is known, and a gain may hide a leak of the same size.
  bool MayGain = !Whole.Gained.isExactZero() || any_of(Head, returnsTwice) ||
                 any_of(Tail, returnsTwice);
  bool HeadLeaks = (MayGain || !Whole.isSealed()) && any_of(Head, mayLeak);
  if (HeadLeaks && none_of(Tail, mayLeak)) {
    std::swap(First.Leaked, Second.Leaked);
    std::swap(First.Gained, Second.Gained);
    Second.Executions = Whole.outflow();
  } else if (HeadLeaks) {
    First.Leaked = Count::estimated(0);
    Second.Leaked = Whole.Leaked.demoted();
    Second.Executions = Whole.Executions.demoted();
    if (MayGain) {
      First.Gained = Count::estimated(0);
      Second.Gained = Whole.Gained.demoted();
    }
  }
  First.Edges = {Second.Executions};
  return {First, Second};
}

/// Whether some block cannot get to one without successors.
static bool hasEndlessLoop(const Function &F) {
  BitVector Ends(F.getMaxBlockNumber());
  SmallVector<const BasicBlock *, 32> Work;
  for (const BasicBlock &BB : F)
    if (succ_empty(&BB))
      Work.push_back(&BB);
  while (!Work.empty())
    if (const BasicBlock *BB = Work.pop_back_val(); !Ends[BB->getNumber()]) {
      Ends.set(BB->getNumber());
      append_range(Work, predecessors(BB));
    }
  return Ends.count() != F.size();
}

void openUnavoidableLeaks(FunctionProfile &P) {
  Function &F = P.function();
  for (BasicBlock &BB : F)
    if (isa<UnreachableInst>(BB.getTerminator()))
      P.at(BB).Leaked = Count::unknown();
  if (!hasEndlessLoop(F))
    return;
  BitVector Done(F.getMaxBlockNumber());
  // Components arrive in post-order, so each comes after all that it reaches.
  for (const std::vector<BasicBlock *> &Component :
       make_range(scc_begin(&F), scc_end(&F))) {
    bool HasExit = any_of(Component, [&](BasicBlock *BB) {
      return isExit(*BB) || any_of(successors(BB), [&](BasicBlock *Succ) {
               return Done[Succ->getNumber()];
             });
    });
    for (BasicBlock *BB : Component)
      Done.set(BB->getNumber());
    if (HasExit)
      continue;
    auto Leaks = [](BasicBlock *BB) { return any_of(*BB, mayLeak); };
    bool HasCall = any_of(Component, Leaks);
    for (BasicBlock *BB : Component)
      if (!HasCall || Leaks(BB))
        P.at(*BB).Leaked = Count::unknown();
  }
}

} // namespace flowkeep
