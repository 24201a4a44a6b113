#include "Transforms/SimplifyCFG/SimplifyCFG.h"
#include "Transforms/SimplifyCFG/Folds.h"
#include "flowkeep/ProfileUpdate/ProfileAnalysis.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/DiagnosticInfo.h"

using namespace llvm;

namespace flowkeep {

/// Where two folds match, the one that keeps more counts exact comes first.
constexpr std::array Folds{
    removeUnreachable,         foldConstantTerminator, mergeBlocks,
    removeForwardingBlocks,    foldCompareChain,       pruneSwitchCases,
    foldSwitchRange,           threadKnownCondition,   foldCommonDestination,
    hoistIdenticalTerminators, foldPhiToSelect};

/// Visits the blocks from the top down. A fold can enable another just above
/// it, as in nested diamonds; going back for that at once keeps sweeps few.
static bool sweep(Function &F, FoldContext &C) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  C.LoopHeaders.clear();
  for (auto [Latch, Header] : BackEdges)
    C.LoopHeaders.insert(Header->getNumber());

  std::vector<WeakVH> Work;
  append_range(Work, post_order(&F));
  bool Changed = false;
  while (!Work.empty()) {
    WeakVH Handle = Work.back();
    Work.pop_back();
    auto *BB = cast_or_null<BasicBlock>(Handle);
    if (!BB)
      continue;
    BasicBlock *Above = BB->getSinglePredecessor();
    size_t Mark = Work.size();
    if (Above)
      Work.emplace_back(Above);
    if (none_of(Folds, [&](auto *Fold) { return Fold(*BB, C); })) {
      Work.resize(Mark);
      continue;
    }
    Work.push_back(Handle);
    Changed = true;
  }
  return Changed;
}

PreservedAnalyses
ProfileSimplifyCFGPass::run(Function &F, FunctionAnalysisManager &FAM) const {
  if (F.hasOptNone() || (&F.front() == &F.back() && succ_empty(&F.front())))
    return PreservedAnalyses::all();
  CFGEditor Editor(FAM.getResult<ProfileAnalysis>(F), nullptr, Editing);
  FoldContext C{
      Editor, Options, FAM.getResult<TargetIRAnalysis>(F), 4 * F.size(), {}};

  bool Changed = Editor.deleteUnreachableBlocks();
  Changed |= mergeReturns(F, C);
  while (sweep(F, C)) {
    Editor.deleteUnreachableBlocks();
    Changed = true;
  }
  for (const std::string &Conflict : Editor.commit())
    F.getContext().diagnose(
        DiagnosticInfoGeneric("flowkeep: " + Conflict, DS_Warning));
  return Changed ? PreservedAnalyses::none().preserve<ProfileAnalysis>()
                 : PreservedAnalyses::all();
}

} // namespace flowkeep
