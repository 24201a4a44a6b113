#include "Flow/ConstraintSolver.h"
#include "Flow/Propagation.h"
#include "Flow/Region.h"
#include "Flow/Retraction.h"
#include "Flow/Solver.h"
#include "Flow/Tuning.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "flowkeep"

ALWAYS_ENABLED_STATISTIC(NumSystems, "Constraint systems solved");
ALWAYS_ENABLED_STATISTIC(NumFitted, "Constraint systems that needed a fit");
ALWAYS_ENABLED_STATISTIC(NumContested,
                         "Constraint systems whose estimates disagreed");
ALWAYS_ENABLED_STATISTIC(NumRetracted, "Facts retracted");

using namespace llvm;

namespace flowkeep {

void ConstraintSolver::record(const Propagation &P, Quality Q) {
  for (auto [A, Known, Floor] : enumerate(S.Known, Proved.Floors)) {
    uint64_t Value = SaturatingAdd(uint64_t(P.value(A)), Floor);
    if (Q == Quality::Exact)
      Known = P.isDecided(A) ? Count::exact(Value) : Count::unknown();
    else if (!Known.isExact())
      Known =
          P.isDecided(A) ? Count::estimated(Value, Floor) : Count::unknown();
  }
}

bool ConstraintSolver::prove() {
  for (Statement &Claim : S.Statements)
    if (hasRetracted() && !Claim.IsRetracted && isFact(Claim) &&
        Retracted.contains({Claim.SourceIndex, Claim.Sum.front().Variable})) {
      ++NumRetracted;
      Claim.IsRetracted = true;
      // What remains of a floor is nothing at all.
      Claim.Value = Claim.Kind == Statement::Fact ? Claim.Value.demoted()
                                                  : Count::unknown();
      Claim.Kind = Statement::Estimate;
    }
  Proved = Problem(S, factsOf(S));
  Propagation P(Proved.G);
  if (P.foundContradiction())
    return false;
  IsAllProved = P.isComplete();
  record(P, Quality::Exact);
  for (auto [A, Link] : enumerate(Proved.G.Arcs))
    if (P.isDecided(A))
      Link.Flow = Count::exact(uint64_t(P.value(A)));
  return true;
}

static bool isPropagated(const Statement &Claim) {
  return Claim.Kind == Statement::Estimate && Claim.Value.isKnown() &&
         isOneArc(Claim.Sum);
}

void ConstraintSolver::propagateEstimates() {
  IsContested.assign(S.Arcs.size(), false);
  Problem Guessed = Proved;
  for (const Statement &Claim : make_filter_range(S.Statements, isPropagated))
    Guessed.assume(Claim);
  Propagation P(Guessed.G, /*Lenient=*/true);
  record(P, Quality::Estimated);
  if (P.contested().empty())
    return;
  IntEqClasses Regions = groupNodes(Propagation(Proved.G));
  BitVector Contested(Regions.getNumClasses());
  for (NodeId Node : P.contested())
    Contested.set(Regions[Node]);
  for (ArcId A = 0; A != S.Arcs.size(); ++A)
    IsContested[A] = Contested[Regions[Proved.G.Arcs[A].From]];
}

void ConstraintSolver::addPriors(Problem &Open) const {
  for (const FlowConstraints::Prior &Own : S.Priors) {
    auto Runs = double(S.decisions(Own.From).valueOr(0));
    for (auto [Index, Probability] : enumerate(Own.Probabilities)) {
      ArcId A = S.edge(Own.From, Index);
      // The floor has had its part of the probability already.
      double Spent = Runs > 0 ? double(Open.Floors[A]) / Runs : 0;
      Open.G.Arcs[A].Probability = std::max(Probability - Spent, 0.0);
    }
  }
}

bool ConstraintSolver::fit(function_ref<bool(const Statement &)> IsKept) {
  Problem Open = Proved;
  addPriors(Open);
  for (const Statement &Claim : make_filter_range(S.Statements, isPropagated)) {
    Arc &Link = Open.G.Arcs[Claim.Sum.front().Variable];
    if (IsKept(Claim))
      Open.assume(Claim);
    else if (Link.From == FlowGraph::Outside && !Link.Flow.isKnown())
      Link.Flow = Claim.Value.demoted();
  }
  // Many models may have the same estimate, which makes it no more certain.
  BitVector HasTarget(S.Arcs.size());
  for (const Statement &Claim : S.Statements)
    if (Claim.Kind == Statement::Target) {
      Open.addTarget(Claim.Sum, Claim.Wanted, Claim.Weight);
    } else if (Claim.Kind == Statement::Estimate && Claim.Value.isKnown()) {
      ArcId First = Claim.Sum.front().Variable;
      if (!isOneArc(Claim.Sum) || !HasTarget[First])
        Open.addTarget(Claim.Sum, double(Claim.Value.value()),
                       std::min(Claim.Weight, FitTuning::EquationWeight));
      HasTarget[First] = HasTarget[First] || isOneArc(Claim.Sum);
    }

  for (unsigned Round = 0;; ++Round) {
    FlowGraph G = Open.G;
    if (!flowkeep::solve(G, WithoutZ3))
      return false;
    for (auto [Known, Link, Floor] : zip(S.Known, G.Arcs, Open.Floors))
      if (!Known.isExact())
        Known =
            Count::estimated(SaturatingAdd(Link.Flow.value(), Floor), Floor);
    size_t NumTargets = Open.G.Targets.size();
    for (const Statement &Claim : S.Statements) {
      if (Claim.Kind != Statement::Ceiling)
        continue;
      double Total = 0, Limit = double(Claim.Value.value());
      for (Term T : Claim.Sum)
        Total += double(T.Factor) * double(S.Known[T.Variable].value());
      double Slack =
          Claim.Value.isExact() ? 0 : 1 + (Limit * FitTuning::CeilingTolerance);
      if (Total > Limit + Slack)
        Open.addTarget(Claim.Sum, Limit,
                       Claim.Value.isExact() ? FitTuning::CeilingWeight
                                             : FlowConstraints::Heavy);
    }
    if (Open.G.Targets.size() == NumTargets ||
        Round == FitTuning::MaxCeilingRounds)
      return true;
  }
}

/// Keeps as many of the estimates as have a solution.
bool ConstraintSolver::estimate() {
  auto IsFixed = [](const Statement &Claim) {
    return Claim.Weight >= FlowConstraints::Fixed;
  };
  return fit([&](const Statement &Claim) {
           return IsFixed(Claim) || !IsContested[Claim.Sum.front().Variable];
         }) ||
         fit(IsFixed) || fit([](const Statement &) { return false; });
}

/// Returns false if the facts contradict each other.
bool ConstraintSolver::attempt(function_ref<void()> Derive,
                               function_ref<void()> Suggest) {
  for (size_t Round = 1, NumSeen = 0;; ++Round) {
    bool HasNewFacts = any_of(drop_begin(S.Statements, NumSeen), isFact);
    if ((Round == 1 || HasNewFacts) && !prove())
      return false;
    if (IsAllProved)
      return true;
    propagateEstimates();
    NumSeen = S.Statements.size();
    if (Derive && Round != ProofTuning::MaxModelRounds)
      Derive();
    if (S.Statements.size() == NumSeen)
      break;
  }
  bool IsAnyContested = is_contained(IsContested, true);
  if (!IsAnyContested && all_of(S.Known, std::mem_fn(&Count::isKnown)))
    return true;
  ++NumFitted;
  NumContested += IsAnyContested;
  for (auto [A, Known] : enumerate(S.Known))
    if (IsContested[A] && !Known.isExact())
      Known = Count::unknown();
  if (Suggest)
    Suggest();
  return estimate();
}

bool ConstraintSolver::solve(function_ref<void()> Derive,
                             function_ref<void()> Suggest) {
  ++NumSystems;
  size_t NumGiven = S.Statements.size();
  std::vector<uint64_t> GivenFloors = S.Floors;
  unsigned ChecksLeft = ProofTuning::MaxConflictChecks;
  while (!attempt(Derive, Suggest)) {
    size_t NumBefore = Retracted.size();
    for (unsigned Index : findRetractions(S, ChecksLeft))
      Retracted.insert({S.Statements[Index].SourceIndex,
                        S.Statements[Index].Sum.front().Variable});
    if (Retracted.size() == NumBefore)
      return false;
    // What was derived may rest on what has been retracted.
    S.Statements.resize(NumGiven);
    S.Floors = GivenFloors;
  }
  return true;
}

} // namespace flowkeep
