#include "Transforms/SimplifyCFG/SimplifyCFG.h"
#include "ProfileUpdate/Evidence/Fit.h"
#include "ProfileUpdate/Metadata.h"
#include "ProfileUpdate/Tracker/ProfileTracker.h"
#include "Transforms/SimplifyCFG/Folds.h"
#include "flowkeep/ProfileUpdate/ProfileAnalysis.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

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

static bool runFolds(Function &F, FunctionAnalysisManager &FAM,
                     SimplifyCFGOptions Options, const EditorOptions &Editing,
                     ProfileSimplifyCFGPass::Reporter Warn) {
  // A fuzzer finds its way by branches.
  Options.SpeculateBlocks &= !F.hasFnAttribute(Attribute::OptForFuzzing);
  CFGEditor Editor(FAM.getResult<ProfileAnalysis>(F), nullptr, Editing);
  FoldContext C{
      Editor, Options, FAM.getResult<TargetIRAnalysis>(F), 4 * F.size(), {}};

  bool Changed = Editor.deleteUnreachableBlocks();
  Changed |= mergeReturns(F, C);
  while (sweep(F, C)) {
    Editor.deleteUnreachableBlocks();
    Changed = true;
  }
  Warn(F.getContext(), Editor.commit());
  if (FunctionProfile &P = FAM.getResult<ProfileAnalysis>(F);
      Changed && P.hasCounts())
    if (Evidence *Known = Evidence::of(F, FAM)) {
      refineEdited(P, *Known);
      storeProfile(P);
    }
  return Changed;
}

/// Several of LLVM's folds are quadratic in the edges that meet at a block.
static bool hasHugeJoin(Function &F) {
  constexpr unsigned MaxEdges = 2000;
  return any_of(F, [](BasicBlock &BB) {
    return succ_size(&BB) > MaxEdges || BB.hasNPredecessorsOrMore(MaxEdges);
  });
}

static bool runLongTail(Function &F, FunctionAnalysisManager &FAM,
                        const SimplifyCFGOptions &Options,
                        const EditorOptions &Editing) {
  ProfileTracker Tracker(FAM, {Editing.Solver});
  Tracker.before(&F, PassTraits::of(SimplifyCFGPass::name(), /*IsStock=*/true));
  PreservedAnalyses Kept = SimplifyCFGPass(Options).run(F, FAM);
  FAM.invalidate(F, Kept);
  Tracker.after(!Kept.areAllPreserved(), nullptr);
  Tracker.flush();
  if (Editing.AfterEdit && !Kept.areAllPreserved())
    Editing.AfterEdit(F, "LLVM's SimplifyCFG", {});
  return !Kept.areAllPreserved();
}

PreservedAnalyses
ProfileSimplifyCFGPass::run(Function &F, FunctionAnalysisManager &FAM) const {
  if (F.hasOptNone())
    return PreservedAnalyses::all();
  const PreservedAnalyses OnlyProfile =
      PreservedAnalyses::none().preserve<ProfileAnalysis>();
  bool IsOneBlock = &F.front() == &F.back() && succ_empty(&F.front());
  bool Changed = !IsOneBlock && runFolds(F, FAM, Options, Editing, Warn);
  if (Changed)
    FAM.invalidate(F, OnlyProfile);
  if (Options.LongTail && !hasHugeJoin(F))
    Changed |= runLongTail(F, FAM, Options, Editing);
  return Changed ? OnlyProfile : PreservedAnalyses::all();
}

} // namespace flowkeep
