#include "ProfileUpdate/Tracker/Follow.h"
#include "Evidence/Evidence.h"
#include "Flow/ConstraintSolver.h"
#include "Profile/Constraints.h"
#include "Profile/Import.h"
#include "Profile/Network.h"
#include "Profile/Remainder.h"
#include "Profile/Weights.h"
#include "ProfileUpdate/Tracker/Models/Models.h"
#include "ProfileUpdate/Tracker/Tuning.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace flowkeep {

/// Small counts would round the probabilities of the models away. Weights that
/// round to the counts are kept, so this leaves them for the next pass.
static void writeFinePriors(const FlowConstraints &S, Function &F) {
  for (BasicBlock &BB : F)
    if (const FlowConstraints::Prior *Own = S.priorOf(BB.getNumber());
        Own && S.source(Own->SourceIndex).Model != WeightsSource &&
        S.source(Own->SourceIndex).Model != StaticGuessSource &&
        isa<BranchInst>(BB.back()) &&
        S.known(S.block(BB.getNumber())).value() < MatchTuning::FineCount)
      writeProbabilities(BB.back(), Own->Probabilities[0],
                         Own->Probabilities[1]);
}

/// Puts the solution in \p P. Returns false if facts had to be retracted.
static bool solve(FlowConstraints &S, function_ref<void()> Derive,
                  function_ref<void()> Suggest, StringRef Pass,
                  FunctionProfile &P, const TrackerOptions &Options) {
  Function &F = P.function();
  ArcId Entry = S.block(F.front().getNumber());
  const auto *Stated = find_if(S.statements(), [&](const auto &Claim) {
    return Claim.Sum.front().Variable == Entry;
  });
  Count Calls =
      Stated == S.statements().end() ? Count::unknown() : Stated->Value;
  ConstraintSolver Solver(S);
  bool IsSolved = Solver.solve(Derive, [&] {
    Suggest();
    suggestWeights(F, S);
  });
  // The calls find no way out of a function that loops for ever.
  if (!IsSolved || (!S.known(Entry).value() && Calls.valueOr(0))) {
    P = estimateFromWeights(F, Calls.demoted(), WithoutZ3);
    return false;
  }
  takeSolution(S, P);
  if (!Options.OnlyWatch)
    writeFinePriors(S, F);
  if (Options.AfterSolving)
    Options.AfterSolving(F, Pass, S);
  return !Solver.hasRetracted();
}

/// A suspend point is counted as taking two of its edges. That holds only while
/// it is a switch.
static bool rewritesSuspend(const Change &C) {
  return C.F.isPresplitCoroutine() && any_of(C.F, [&](BasicBlock &BB) {
           return !C.intactBranch(BB).Was && !isa<SwitchInst>(BB.back()) &&
                  any_of(BB, [](Instruction &I) {
                    return match(&I, m_Intrinsic<Intrinsic::coro_suspend>());
                  });
         });
}

bool follow(const Change &C, Statements StateInlined, FunctionProfile &P,
            const TrackerOptions &Options) {
  Conditions Reused(C);
  Count Calls = callsAfter(C);
  if (C.keepsShape() && Calls == P.entryCount()) {
    for (BasicBlock &BB : C.F)
      if (const Change::Intact &T = C.intactBranch(BB); T.Was)
        P.at(BB).Edges = T.counts();
    Reused.countSelects(P);
    return true;
  }

  // What is left of a coroutine runs only up to its first suspend point.
  if (C.Old.LoopsForEver ||
      (C.Pass.has(SplitsCoroutines) && C.Old.IsCoroutine)) {
    P = estimateFromWeights(C.F, Calls, WithoutZ3);
    demoteAll(P);
    return true;
  }

  // Of two estimates for one count, the one that is stated first stands.
  FlowConstraints S = constraintsFor(C.F);
  S.setSource({"entry count", Source::Certain});
  S.equal(S.block(C.F.front().getNumber()), Calls, FlowConstraints::Fixed);
  stateConstantBranches(C.F, S);
  stateLeaks(C, S);
  if (C.Pass.has(Inlines) && C.Known && C.Known->hasContexts())
    stateEvidence(C.F, *C.Known, Calls, S);
  stateAnchors(C, S);
  std::vector<IntactBranch> Branches = findIntactBranches(C);
  S.setSource({"intact branches"});
  for (const IntactBranch &Branch : Branches)
    stateIntactBranch(S, Branch);
  stateCallTargets(C, S);
  StateInlined(S);
  stateCountedLoops(C, S);

  auto Derive = [&] {
    // A branch in doubt that runs as often as before has lost no flow.
    S.setSource({"intact branches"});
    for (const IntactBranch &Branch : Branches)
      if (Branch.Diversion != IntactBranch::None)
        inheritCounts(S, Branch.Block, Branch.Total, Branch.Counts);
    Reused.derive(S);
    deriveFromCaseValues(C, S);
    if (C.Pass.Model) {
      S.setSource({C.Pass.Name});
      C.Pass.Model->derive(C, S);
    }
  };
  // Of two priors for one branch, the one that is stated last stands.
  auto Suggest = [&] {
    S.setSource({"intact branches"});
    for (const IntactBranch &Branch : Branches)
      if (Branch.Diversion != IntactBranch::Likely && !S.priorOf(Branch.Block))
        suggestCounts(C.block(Branch.Block), Branch.Counts, S);
    suggestTotals(C, S);
    suggestGuardedLoops(C, S);
    Reused.suggest(S);
    suggestFromPaths(C, S);
    suggestPeeledTrips(C, S);
    S.setSource({"unswitching"});
    for (Edge Usual : findUnswitchedBranches(C))
      S.prior(Usual.From->getNumber(),
              {double(Usual.Index == 0), double(Usual.Index == 1)});
    if (C.Pass.Model) {
      S.setSource({C.Pass.Name});
      C.Pass.Model->suggest(C, S);
    }
  };
  P = FunctionProfile(C.F);
  bool IsConsistent = solve(S, Derive, Suggest, C.Pass.Name, P, Options);
  Reused.countSelects(P);
  if (rewritesSuspend(C))
    demoteAll(P);
  return IsConsistent;
}

void refit(FunctionProfile &P, StringRef Pass, Statements StateNews,
           const TrackerOptions &Options) {
  FlowConstraints S = constraintsFor(P.function());
  S.setSource({"earlier counts", Source::Observed});
  stateFacts(P, S);
  StateNews(S);
  S.setSource({"earlier counts", Source::Observed});
  stateEstimates(P, S);
  auto Suggest = [&] {
    S.setSource({WeightsSource});
    for (BasicBlock &BB : P.function())
      if (!S.priorOf(BB.getNumber()))
        suggestCounts(BB, P.at(BB).Edges, S);
  };
  solve(S, nullptr, Suggest, Pass, P, Options);
  balanceSelects(P);
}

FunctionProfile followNewFunction(Function &F, StringRef Pass,
                                  Statements StateCalls,
                                  const TrackerOptions &Options) {
  FlowConstraints S = constraintsFor(F);
  StateCalls(S);
  FunctionProfile P(F);
  solve(S, nullptr, [] {}, Pass, P, Options);
  balanceSelects(P);
  return P;
}

} // namespace flowkeep
