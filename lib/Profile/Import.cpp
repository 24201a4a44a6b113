#include "Profile/Import.h"
#include "Profile/Arithmetic.h"
#include "Profile/Consistency.h"
#include "Profile/Leaks.h"
#include "Profile/Metadata.h"
#include "Profile/Network.h"
#include "Profile/Remainder.h"
#include "Profile/Sites.h"
#include "Profile/Tuning.h"
#include "Profile/Weights.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/ProfileData/ProfileCommon.h"

using namespace llvm;

namespace flowkeep {

/// Empty if the weights of \p I cannot be counts: `llvm.expect` invented them,
/// or they are so large that they may have been scaled to fit, and their sum
/// is not \p Confirmed. In a loop, scaled weights can balance.
static SmallVector<Count, 2> weightsAsCounts(const Instruction &I,
                                             Count Confirmed) {
  SmallVector<Count, 2> Counts;
  SmallVector<uint32_t, 2> Weights = readWeights(I);
  for (uint32_t Weight : Weights) {
    if (hasBranchWeightOrigin(I) ||
        (Weight >= WeightTuning::LeastScaled &&
         sum_of(Weights, uint64_t(0)) != Confirmed.valueOr(0)))
      return {};
    Counts.push_back(Count::exact(Weight));
  }
  return Counts;
}

static FunctionProfile withEntryCount(Function &F, Count Calls) {
  FunctionProfile P(F);
  P.at(F.getEntryBlock()).Executions = Calls;
  openUnavoidableLeaks(P);
  return P;
}

FunctionProfile estimateFromWeights(Function &F, Count Calls,
                                    const SolverOptions &Options) {
  FunctionProfile P = withEntryCount(F, Calls);
  ProfileNetwork(P).solveOrRepair(Options);
  return P;
}

/// Takes as facts the weights of the blocks that \p IsCount accepts.
static FunctionProfile
withWeights(Function &F, Count Calls,
            function_ref<bool(const BasicBlock &, Count Total)> IsCount) {
  FunctionProfile P = withEntryCount(F, Calls);
  for (BasicBlock &BB : F)
    if (SmallVector<Count, 2> BySuccessor =
            weightsAsCounts(*BB.getTerminator(), Calls);
        BySuccessor.size() > 1 &&
        IsCount(BB, sum(BySuccessor).value_or(Count::unknown())))
      P.at(BB).Edges = std::move(BySuccessor);
  return P;
}

static bool anyWeights(const BasicBlock &, Count) { return true; }

static bool changesProbabilities(const FunctionProfile &P) {
  return any_of(P.function(), [&](BasicBlock &BB) {
    return changesProbabilities(*BB.getTerminator(), P.counts(BB).Edges);
  });
}

/// For weights that do not all balance.
static FunctionProfile importDamaged(Function &F, Count Calls,
                                     const SolverOptions &Options) {
  // Follow the probabilities from the entry, and believe the branches whose
  // weights add up to just the flow that then arrives.
  FunctionProfile ByWeights = estimateFromWeights(F, Calls, Options);
  FunctionProfile P =
      withWeights(F, Calls, [&](const BasicBlock &BB, Count Total) {
        return Total.value() == ByWeights.count(BB).value();
      });
  // Weights that are only a little off, as after a leak that a stock profile
  // ignored, are a far better guess than their probabilities.
  FunctionProfile Near = withWeights(F, Calls, anyWeights);
  if (ProfileNetwork(Near, MissingWeights::SuggestCold).approximate())
    for (BasicBlock &BB : F)
      forEachPair(P.at(BB), Near.at(BB), [](Count &Own, Count Guess) {
        if (!Own.isExact())
          Own = Guess;
      });
  if (ProfileNetwork(P, MissingWeights::SuggestCold).solve(Options) &&
      !changesProbabilities(P))
    return P;
  if (!changesProbabilities(ByWeights))
    return ByWeights;
  // The weights say that something ran which the entry count rules out.
  return estimateFromWeights(F, Calls.demoted(), Options);
}

/// LLVM leaves out a counter that it would have to put on a critical edge of an
/// indirectbr, and then derives false counts. It can split those of just one.
static bool hasUncountableEdge(const BasicBlock &BB) {
  return count_if(predecessors(&BB), [](const BasicBlock *Pred) {
           return isa<IndirectBrInst>(Pred->getTerminator());
         }) > 1;
}

FunctionProfile importWeights(Function &F, const SolverOptions &Options) {
  std::optional<Function::ProfileCount> Entry = F.getEntryCount();
  if (!Entry || F.isDeclaration())
    return FunctionProfile(F);
  Count Calls = Count::exact(Entry->getCount());
  if (F.hasFnAttribute("use-sample-profile") || any_of(F, hasUncountableEdge))
    return estimateFromWeights(F, Calls.demoted(), Options);
  FunctionProfile P = withWeights(F, Calls, anyWeights);
  if (!ProfileNetwork(P, MissingWeights::SuggestCold).solve(Options))
    P = importDamaged(F, Calls, Options);

  for (BasicBlock &BB : F)
    for (SelectInst &Select : countedSelects(BB))
      if (SmallVector<Count, 2> Arms = weightsAsCounts(Select, P.count(BB));
          !Arms.empty() && sum(Arms) == P.count(BB))
        P.at(Select) = {Arms[0], Arms[1]};
  return P;
}

bool hasBranchWeights(const Function &F) {
  return any_of(F, [](const BasicBlock &BB) {
    SmallVector<uint32_t, 2> Weights = readWeights(*BB.getTerminator());
    return Weights.size() > 1 && sum_of(Weights, uint64_t(0)) != 0;
  });
}

bool hasLoadedProfile(const Module &M) {
  auto *Summary = dyn_cast_or_null<MDTuple>(M.getProfileSummary(false));
  if (!Summary || !Summary->getNumOperands())
    return false;
  // A summary that was written by hand has only a few cutoffs.
  auto *Detail = dyn_cast_or_null<MDTuple>(Summary->operands().back());
  auto *Cutoffs = Detail && Detail->getNumOperands() == 2
                      ? dyn_cast_or_null<MDTuple>(Detail->getOperand(1))
                      : nullptr;
  return Cutoffs && Cutoffs->getNumOperands() >=
                        ProfileSummaryBuilder::DefaultCutoffs.size();
}

static RecoveredProfile recoverFromWeights(Function &F,
                                           const SolverOptions &Options,
                                           WeightTrust Trust) {
  bool IsDoubtful = Trust == WeightTrust::UnlessLoaded && F.getEntryCount() &&
                    hasLoadedProfile(*F.getParent());
  // Z3 would only prove what is then not believed.
  RecoveredProfile Result{
      importWeights(F, IsDoubtful ? WithoutZ3 : Options), false, {}};
  if (!Result.Profile.hasCounts())
    return Result;
  if (IsDoubtful)
    demoteAll(Result.Profile);
  else if (!Result.Profile.entryCount().value() &&
           !Result.Profile.entryCount().isExact() &&
           !F.hasFnAttribute("use-sample-profile") && hasBranchWeights(F))
    Result.Warnings.push_back(
        ("function '" + F.getName() +
         "' has branch weights but an entry count of 0; its counts are "
         "estimates, and its weights are kept")
            .str());
  return Result;
}

static RecoveredProfile fallBackOnWeights(Function &F, StringRef Why,
                                          const SolverOptions &Options) {
  std::string Warning = ("function '" + F.getName() + "': " + Why +
                         "; using !prof as an estimate")
                            .str();
  std::optional<Function::ProfileCount> Entry = F.getEntryCount();
  if (!Entry)
    return {FunctionProfile(F), false, {Warning}};
  return {estimateFromWeights(F, Count::estimated(Entry->getCount()), Options),
          false,
          {Warning}};
}

RecoveredProfile recoverProfile(Function &F, const SolverOptions &Options,
                                WeightTrust Trust) {
  auto [State, P] = readStoredProfile(F);
  switch (State) {
  case StoredProfile::Absent:
    return recoverFromWeights(F, Options, Trust);
  case StoredProfile::Stale:
  case StoredProfile::Unreadable:
    return fallBackOnWeights(F, describe(State), Options);
  case StoredProfile::Present:
    break;
  }

  // Counts that another tool has outdated may well need repair too.
  if (P.entryCount().isKnown() && F.getEntryCount() &&
      !entryCountAgrees(F, P.entryCount()))
    return fallBackOnWeights(
        F, "its !prof has changed since its counts were stored", Options);
  if (!findImbalances(P).empty()) {
    std::vector<std::string> Conflicts =
        ProfileNetwork(P).solveOrRepair(Options);
    return {std::move(P), false, std::move(Conflicts)};
  }
  if (!findWeightMismatches(P).empty())
    return fallBackOnWeights(
        F, "its !prof has changed since its counts were stored", Options);

  // Any pass may make or rewrite a select, and that says nothing of the edges.
  std::vector<Flaw> Selects = findSelectFlaws(P);
  for (const Flaw &Changed : Selects)
    P.at(*cast<SelectInst>(Changed.At)) = {};
  if (!Selects.empty())
    balanceSelects(P);
  return {std::move(P), Selects.empty(), {}};
}

} // namespace flowkeep
