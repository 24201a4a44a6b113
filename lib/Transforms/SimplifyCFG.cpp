#include "Transforms/SimplifyCFG.h"
#include "Profile/Consistency.h"
#include "Profile/FollowedPaths.h"
#include "Profile/Import.h"
#include "Profile/Metadata.h"
#include "Profile/Network.h"
#include "Profile/Sites.h"
#include "Profile/Weights.h"
#include "ProfileUpdate/Tracker/ProfileTracker.h"
#include "Transforms/FoldRemarks.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;

namespace flowkeep {

/// The counts of a great many calls that go as the weights say. They are
/// labelled exact, so what the tracker proves of them follows from the weights.
/// Returns nothing if they would rest on a guess.
static std::optional<FunctionProfile> makeUpCounts(Function &F) {
  constexpr uint64_t ManyCalls = uint64_t(1) << 32;
  if (!hasBranchWeights(F))
    return std::nullopt;
  FunctionProfile P =
      estimateFromWeights(F, Count::exact(ManyCalls), WithoutZ3);
  auto MakeExact = [](Count &C) { C = Count::exact(C.value()); };
  for (BasicBlock &BB : F) {
    const Instruction &Branch = *BB.getTerminator();
    if (Branch.getNumSuccessors() > 1 && P.count(BB).value() &&
        (readWeights(Branch).empty() ||
         changesProbabilities(Branch, P.at(BB).Edges)))
      return std::nullopt;
    P.at(BB).forEach(MakeExact);
    for (SelectInst &Select : countedSelects(BB))
      if (!readWeights(Select).empty()) {
        MakeExact(P.at(Select).True);
        MakeExact(P.at(Select).False);
      }
  }
  if (!findImbalances(P).empty())
    return std::nullopt;
  return P;
}

/// LLVM makes a switch's weights anew for each case that it removes, which
/// takes minutes for several thousand cases. So it does not get to see the
/// weights of such a switch, and they must be written from the counts if it
/// changes.
static PreservedAnalyses runHidingLongWeights(SimplifyCFGPass &Stock,
                                              Function &F,
                                              FunctionAnalysisManager &FAM) {
  constexpr unsigned MostCases = 1000;
  SmallVector<std::pair<WeakVH, MDNode *>, 0> Hidden;
  for (BasicBlock &BB : F) {
    auto *Switch = dyn_cast<SwitchInst>(BB.getTerminator());
    if (Switch && Switch->getNumCases() > MostCases &&
        hasBranchWeightMD(*Switch) && !hasBranchWeightOrigin(*Switch)) {
      Hidden.emplace_back(Switch, getBranchWeightMDNode(*Switch));
      Switch->setMetadata(LLVMContext::MD_prof, nullptr);
    }
  }
  PreservedAnalyses Kept = Stock.run(F, FAM);
  for (auto &[Handle, Weights] : Hidden)
    if (auto *Switch =
            cast_if_present<SwitchInst>(static_cast<Value *>(Handle));
        Switch && Switch->getNumSuccessors() == getNumBranchWeights(*Weights))
      Switch->setMetadata(LLVMContext::MD_prof, Weights);
  return Kept;
}

static PreservedAnalyses runTracked(function_ref<PreservedAnalyses()> Simplify,
                                    Function &F, FunctionAnalysisManager &FAM,
                                    ProfileTracker &Tracker) {
  Tracker.before(&F, PassInfo::of(SimplifyCFGPass::name(), /*IsStock=*/true,
                                  /*IsFunctionPass=*/true));
  PreservedAnalyses Kept = Simplify();
  FAM.invalidate(F, Kept);
  Tracker.after(!Kept.areAllPreserved(), nullptr);
  Tracker.flush();
  return Kept;
}

PreservedAnalyses
ProfileSimplifyCFGPass::keepCounts(FunctionProfile P,
                                   FunctionAnalysisManager &FAM) {
  Function &F = P.function();
  TrackerOptions Options{Editing.Solver};
  Options.AfterSolving = AfterSolving;
  ProfileTracker Tracker(FAM, Options);
  Tracker.startFrom(std::move(P));
  PreservedAnalyses Kept = runTracked(
      [&] { return runHidingLongWeights(Stock, F, FAM); }, F, FAM, Tracker);
  if (Editing.AfterEdit && !Kept.areAllPreserved())
    Editing.AfterEdit(F, "simplifycfg-pu", {});
  return Kept;
}

PreservedAnalyses
ProfileSimplifyCFGPass::keepProbabilities(FunctionProfile MadeUp,
                                          FunctionAnalysisManager &FAM) {
  // Below this, the made-up counts are too coarse to correct anything.
  constexpr uint64_t FewestRuns = uint64_t(1) << 20;
  Function &F = MadeUp.function();
  bool HasExpected = any_of(instructions(F), [](const Instruction &I) {
    return hasBranchWeightOrigin(I);
  });
  ProfileTracker Tracker(FAM, {Editing.Solver, /*OnlyWatch=*/true});
  Tracker.startFrom(std::move(MadeUp));
  PreservedAnalyses Kept =
      runTracked([&] { return Stock.run(F, FAM); }, F, FAM, Tracker);
  const FunctionProfile *P = Tracker.countsOf(F);
  if (Kept.areAllPreserved() || !P)
    return Kept;

  auto Correct = [&](Instruction &I, ArrayRef<Count> BySuccessor) {
    Count Runs = sum(BySuccessor).value_or(Count::unknown());
    if (BySuccessor.size() < 2 || !Runs.isExact() || Runs.value() < FewestRuns)
      return;
    if (hasBranchWeightMD(I))
      refreshProbabilities(I, BySuccessor);
    else if (!HasExpected) // New weights must not pass a hint off as measured.
      writeWeights(I, BySuccessor);
  };
  for (BasicBlock &BB : F) {
    Correct(*BB.getTerminator(), P->counts(BB).Edges);
    for (SelectInst &Select : countedSelects(BB))
      Correct(Select, {P->counts(Select).True, P->counts(Select).False});
  }
  return Kept;
}

PreservedAnalyses
ProfileSimplifyCFGPass::simplify(Function &F, FunctionAnalysisManager &FAM) {
  // Counts that are only guessed from the weights are no truer than what LLVM
  // makes of the weights itself.
  if (FunctionProfile P = recoverProfile(F, Editing.Solver).Profile;
      P.hasCounts() && (hasStoredCounts(F) || isAllExact(P)))
    return keepCounts(std::move(P), FAM);
  if (std::optional<FunctionProfile> MadeUp = makeUpCounts(F))
    return keepProbabilities(std::move(*MadeUp), FAM);
  return Stock.run(F, FAM);
}

PreservedAnalyses ProfileSimplifyCFGPass::run(Function &F,
                                              FunctionAnalysisManager &FAM) {
  if (F.hasOptNone())
    return PreservedAnalyses::all();
  FoldRemarks Remarks(F);
  FollowedPaths::Watcher Paths(F, FAM);
  PreservedAnalyses Kept = simplify(F, FAM);
  if (!Kept.areAllPreserved()) {
    Remarks.emit();
    Paths.follow(Kept);
  }
  return Kept;
}

} // namespace flowkeep
