#include "Profile/LoopHints.h"
#include "Profile/Weights.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace flowkeep {

static bool writeHeaderWeight(BasicBlock &BB, uint64_t Runs) {
  if (BB.getIrrLoopHeaderWeight() == Runs)
    return false;
  BB.getTerminator()->setMetadata(
      LLVMContext::MD_irr_loop,
      MDBuilder(BB.getContext()).createIrrLoopHeaderWeight(Runs));
  return true;
}

void addHeaderWeights(const FunctionProfile &P, FunctionAnalysisManager &FAM) {
  Function &F = P.function();
  ReversePostOrderTraversal<const Function *> Order(&F);
  if (none_of(F, std::mem_fn(&BasicBlock::hasAddressTaken)) &&
      !containsIrreducibleCFG<const BasicBlock *>(
          Order, FAM.getResult<LoopAnalysis>(F)))
    return;
  BlockFrequencyInfo &Frequencies = FAM.getResult<BlockFrequencyAnalysis>(F);
  // The back end's tail duplication makes headers of the targets of indirectbr.
  for (BasicBlock &BB : F)
    if (Frequencies.isIrrLoopHeader(&BB) || BB.hasAddressTaken())
      writeHeaderWeight(BB, P.count(BB).value());
  FAM.invalidate(F, PreservedAnalyses::all().abandon<BlockFrequencyAnalysis>());
}

void openColdLoops(const FunctionProfile &P) {
  std::optional<LoopInfo> Loops;
  for (BasicBlock &BB : P.function()) {
    if (succ_size(&BB) < 2 || P.count(BB).valueOr(1) ||
        hasBranchWeightOrigin(BB.back()))
      continue;
    SmallVector<uint32_t, 2> Weights = readWeights(BB.back());
    if (!is_contained(Weights, 0U) || P.counts(BB).outflow().valueOr(1))
      continue;
    if (!Loops)
      Loops.emplace(DominatorTree(P.function()));
    const Loop *L = Loops->getLoopFor(&BB);
    for (auto [Weight, Succ] : zip(Weights, successors(&BB)))
      if (L && Weight == 0 && !L->contains(Succ))
        BB.back().setMetadata(LLVMContext::MD_prof, nullptr);
  }
}

static void refreshTripCount(BasicBlock &Latch, const FunctionProfile &P,
                             FunctionAnalysisManager &FAM) {
  Loop *L = FAM.getResult<LoopAnalysis>(P.function()).getLoopFor(&Latch);
  if (!L || L->getLoopLatch() != &Latch)
    return;
  uint64_t Exits = 0;
  for (auto [Index, Succ] : enumerate(successors(&Latch)))
    if (!L->contains(Succ))
      Exits += P.count(Edge{&Latch, unsigned(Index)}).value();
  if (Exits)
    setLoopEstimatedTripCount(
        L, std::min<uint64_t>(
               divideNearest(P.counts(Latch).outflow().valueOr(0), Exits),
               INT32_MAX));
}

bool refreshLoopHints(const FunctionProfile &P, FunctionAnalysisManager &FAM) {
  bool Changed = false;
  for (BasicBlock &BB : P.function()) {
    const Instruction &Last = *BB.getTerminator();
    if (Last.hasMetadata(LLVMContext::MD_irr_loop))
      Changed |= writeHeaderWeight(BB, P.count(BB).value());
    if (MDNode *Id = Last.getMetadata(LLVMContext::MD_loop);
        Id && findOptionMDForLoopID(Id, LLVMLoopEstimatedTripCount))
      refreshTripCount(BB, P, FAM);
  }
  return Changed;
}

} // namespace flowkeep
