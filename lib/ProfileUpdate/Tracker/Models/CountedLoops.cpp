/// \file
/// A loop with a constant trip count goes round just that often.

#include "ProfileUpdate/Tracker/Models/Trips.h"
#include "ProfileUpdate/Tracker/Tuning.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace flowkeep {

/// Its own copy, since what the shared one has been asked affects later passes.
static ScalarEvolution evolutionOf(Function &F, FunctionAnalysisManager &FAM) {
  return {F, FAM.getResult<TargetLibraryAnalysis>(F),
          FAM.getResult<AssumptionAnalysis>(F),
          FAM.getResult<DominatorTreeAnalysis>(F),
          FAM.getResult<LoopAnalysis>(F)};
}

void findRecountedLoops(Change &C) {
  auto HasNewCondition = [&](BasicBlock &BB) {
    const OldBranch *Was = C.intactBranch(BB).Was;
    return Was && Was->total().valueOr(0) && isa<BranchInst>(BB.back()) &&
           !Was->polarityOf(conditionOf(BB.back()));
  };
  if (!C.Pass.has(RunsLoopPasses) || none_of(C.F, HasNewCondition))
    return;
  ScalarEvolution Evolution = evolutionOf(C.F, C.FAM);
  for (Loop *L : C.loops().getLoopsInPreorder()) {
    std::optional<Edge> Stay = stayEdgeOf(*L);
    if (!Stay || !L->getExitingBlock() || !HasNewCondition(*Stay->From))
      continue;
    SmallVector<Count, 2> Old = C.intactBranch(*Stay->From).counts();
    Count Runs = sum(Old).value_or(Count::unknown());
    unsigned Trips = Evolution.getSmallConstantTripCount(L);
    double Expected = double(Old[1 - Stay->Index].valueOr(0)) * Trips;
    if (Expected > 0 &&
        std::abs(double(Runs.valueOr(0)) - Expected) >
            (Runs.isExact() ? 0 : TripTuning::RecountTolerance * Expected))
      C.addRecounted({*Stay, Trips});
  }
}

void stateCountedLoops(const Change &C, FlowConstraints &S) {
  auto State = [&](Edge Stay, uint64_t Trips) {
    bool MayLeak =
        any_of(C.loops().getLoopFor(Stay.From)->blocks(),
               [&](BasicBlock *BB) { return S.mayLeak(BB->getNumber()); });
    stateTripCount(S, numbered(Stay), Trips, MayLeak);
  };
  S.setSource({"constant trip counts", Source::Observed});
  for (auto [Stay, Trips] : C.RecountedLoops)
    State(Stay, Trips);
  if (!C.Pass.has(Vectorises | Unrolls))
    return;
  ScalarEvolution Evolution = evolutionOf(C.F, C.FAM);
  for (Loop *L : C.loops().getLoopsInPreorder()) {
    std::optional<Edge> Stay = stayEdgeOf(*L);
    if (!Stay || !L->getExitingBlock())
      continue;
    if (const OldBranch *Was = C.intactBranch(*Stay->From).Was;
        Was && Was->total().isExactZero())
      continue;
    if (unsigned Trips = Evolution.getSmallConstantTripCount(L))
      State(*Stay, Trips);
  }
}

} // namespace flowkeep
