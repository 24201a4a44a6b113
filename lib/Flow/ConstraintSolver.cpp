#include "Flow/ConstraintSolver.h"
#include "Flow/Propagation.h"
#include "Flow/Region.h"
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

using ArcInfo = FlowConstraints::ArcInfo;

static bool isOneArc(ArrayRef<Term> Sum) {
  return Sum.size() == 1 && Sum.front().Factor == 1;
}

/// A minimal subset of \p All for which \p Holds, which it must for all of
/// them. Each member is found by bisection.
static std::vector<unsigned>
minimalSubset(ArrayRef<unsigned> All,
              function_ref<bool(ArrayRef<unsigned>)> Holds) {
  std::vector<unsigned> Needed;
  while (!All.empty() && !Holds(Needed)) {
    const unsigned *Last = partition_point(All.drop_back(), [&](auto &Member) {
      std::vector<unsigned> Trial = Needed;
      Trial.insert(Trial.end(), All.begin(), &Member + 1);
      return !Holds(Trial);
    });
    Needed.push_back(*Last);
    All = All.take_front(Last - All.begin());
  }
  sort(Needed);
  return Needed;
}

/// A block is two nodes with its arc between them, so that its count can be
/// exact while the edges around it are not.
ConstraintSolver::ConstraintSolver(FlowConstraints &S)
    : S(S), ChecksLeft(ProofTuning::MaxConflictChecks) {
  std::vector<NodeId> Heads(S.Blocks.size());
  for (const ArcInfo &Info : S.Arcs)
    if (Info.Kind == ArcInfo::Block) {
      Heads[Info.From] = Bare.addNode();
      Bare.addNode();
    }
  Bare.Arcs.reserve(S.Arcs.size());
  for (const ArcInfo &Info : S.Arcs) {
    NodeId Tail = Heads[Info.From] + 1;
    switch (Info.Kind) {
    case ArcInfo::Block:
      Bare.addArc(Bare.Arcs.empty() ? FlowGraph::Outside : Tail - 1, Tail);
      break;
    case ArcInfo::Edge:
      Bare.addArc(Tail, Heads[Info.To]);
      break;
    case ArcInfo::Exit:
      Bare.addArc(Tail, FlowGraph::Outside);
      break;
    case ArcInfo::Leak:
      Bare.addArc(Tail, FlowGraph::Outside, {}, FitTuning::LeakChance);
      break;
    case ArcInfo::Gain:
      Bare.addArc(FlowGraph::Outside, Tail, {}, FitTuning::LeakChance);
      break;
    }
  }
}

void ConstraintSolver::Problem::assume(const Statement &Claim) {
  Wide Total = Claim.Value.value();
  for (Term T : Claim.Sum)
    Total -= T.Factor * Wide(Floors[T.Variable]);
  Count &Flow = G.Arcs[Claim.Sum.front().Variable].Flow;
  if (isOneArc(Claim.Sum) && !Flow.isExact() &&
      (Total >= 0 || Claim.Kind != Statement::Fact))
    Flow = Count::exact(uint64_t(std::max<Wide>(Total, 0)));
  else if (Claim.Kind == Statement::Fact &&
           !(isOneArc(Claim.Sum) && Total == Flow.valueOr(0)))
    G.Equations.push_back({to_vector<4>(Claim.Sum), Total});
}

void ConstraintSolver::Problem::aim(ArrayRef<Term> Sum, double Value,
                                    double Weight) {
  if (all_of(Sum, [&](Term T) { return G.Arcs[T.Variable].Flow.isExact(); }))
    return;
  for (Term T : Sum)
    Value -= double(T.Factor) * double(Floors[T.Variable]);
  G.Targets.push_back({SmallVector<Term, 1>(Sum), Value, Weight});
}

std::vector<unsigned> ConstraintSolver::facts() const {
  std::vector<unsigned> Facts;
  for (auto [Index, Claim] : enumerate(S.Statements))
    if (Claim.Kind == Statement::Fact || Claim.Kind == Statement::Floor)
      Facts.push_back(Index);
  return Facts;
}

ConstraintSolver::Problem
ConstraintSolver::problemOf(ArrayRef<unsigned> Facts) const {
  Problem Own{Bare, std::vector<uint64_t>(Bare.Arcs.size())};
  for (unsigned Index : Facts)
    if (const Statement &Claim = S.Statements[Index];
        Claim.Kind == Statement::Floor) {
      ArcId A = Claim.Sum.front().Variable;
      uint64_t Floor = std::max(Own.Floors[A], Claim.Value.value());
      Own.G.addArc(Bare.Arcs[A].From, Bare.Arcs[A].To,
                   Count::exact(Floor - std::exchange(Own.Floors[A], Floor)),
                   /*Probability=*/0);
    }
  for (unsigned Index : Facts)
    if (S.Statements[Index].Kind == Statement::Fact)
      Own.assume(S.Statements[Index]);
  return Own;
}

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
    if (hasRetracted() && !Claim.IsRetracted &&
        (Claim.Kind == Statement::Fact || Claim.Kind == Statement::Floor) &&
        Retracted.contains({Claim.SourceIndex, Claim.Sum.front().Variable})) {
      ++NumRetracted;
      Claim.IsRetracted = true;
      // What remains of a floor is nothing at all.
      Claim.Value = Claim.Kind == Statement::Fact ? Claim.Value.demoted()
                                                  : Count::unknown();
      Claim.Kind = Statement::Estimate;
    }
  Proved = problemOf(facts());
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

static bool isPropagated(const FlowConstraints::Statement &Claim) {
  return Claim.Kind == FlowConstraints::Statement::Estimate &&
         Claim.Value.isKnown() && isOneArc(Claim.Sum);
}

void ConstraintSolver::propagateEstimates() {
  IsContested.assign(Bare.Arcs.size(), false);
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
  for (auto [A, Link] : enumerate(Bare.Arcs))
    IsContested[A] = Contested[Regions[Link.From]];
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
  BitVector HasTarget(Bare.Arcs.size());
  for (const Statement &Claim : S.Statements)
    if (Claim.Kind == Statement::Target) {
      Open.aim(Claim.Sum, Claim.Wanted, Claim.Weight);
    } else if (Claim.Kind == Statement::Estimate && Claim.Value.isKnown()) {
      ArcId First = Claim.Sum.front().Variable;
      if (!isOneArc(Claim.Sum) || !HasTarget[First])
        Open.aim(Claim.Sum, double(Claim.Value.value()),
                 std::min(Claim.Weight, FlowConstraints::Heavy));
      HasTarget[First] = HasTarget[First] || isOneArc(Claim.Sum);
    }

  for (unsigned Round = 0;; ++Round) {
    FlowGraph G = Open.G;
    if (!flowkeep::solve(G, {/*Budget=*/0}))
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
      if (Total > 1 + (Limit * (1 + FitTuning::CeilingTolerance)))
        Open.aim(Claim.Sum, Limit, Claim.Weight);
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

/// Finds facts that cannot all be true. Some assumption of the least trusted
/// of their sources has failed, so all goes that these sources said about the
/// region. Returns false if there is nothing to retract.
bool ConstraintSolver::retract() {
  auto Contradict = [&](ArrayRef<unsigned> Facts) {
    if (!ChecksLeft)
      return true;
    --ChecksLeft;
    FlowGraph G = problemOf(Facts).G;
    return !flowkeep::solve(G, {/*Budget=*/0});
  };
  auto TrustOf = [&](unsigned Index) {
    return S.Sources[S.Statements[Index].SourceIndex].Trust;
  };
  std::vector<unsigned> Facts = facts();
  std::vector<unsigned> Suspects = minimalSubset(Facts, Contradict);
  Source::TrustT Least = Source::Observed;
  if (ChecksLeft)
    for (unsigned Index : Suspects)
      Least = std::min(Least, TrustOf(Index));
  else
    Suspects = Facts;
  erase_if(Suspects, [&](unsigned Index) { return TrustOf(Index) > Least; });

  // The region is what the suspects leave open, taken by themselves.
  BitVector IsSuspect(S.Sources.size());
  for (unsigned Index : Suspects)
    IsSuspect.set(S.Statements[Index].SourceIndex);
  auto IsOfSuspect = [&](unsigned Index) {
    return IsSuspect[S.Statements[Index].SourceIndex];
  };
  std::vector<unsigned> Others;
  copy_if(Facts, std::back_inserter(Others), std::not_fn(IsOfSuspect));
  Problem Rest = problemOf(Others);
  IntEqClasses Regions = groupNodes(Propagation(Rest.G, /*Lenient=*/true));
  BitVector IsHit(Regions.getNumClasses());
  for (unsigned Index : Suspects)
    for (Term T : S.Statements[Index].Sum)
      IsHit.set(Regions[Bare.Arcs[T.Variable].From]);
  bool IsAny = false;
  for (unsigned Index : make_filter_range(Facts, IsOfSuspect))
    if (const Statement &Claim = S.Statements[Index];
        any_of(Claim.Sum, [&](Term T) {
          return IsHit[Regions[Bare.Arcs[T.Variable].From]];
        }))
      IsAny |= Retracted.insert({Claim.SourceIndex, Claim.Sum.front().Variable})
                   .second;
  return IsAny;
}

bool ConstraintSolver::solve(function_ref<void()> Derive,
                             function_ref<void()> Suggest) {
  ++NumSystems;
  size_t NumGiven = S.Statements.size();
  std::vector<uint64_t> GivenFloors = S.Floors;
  auto Attempt = [&] {
    for (size_t Round = 1, NumSeen = 0;; ++Round) {
      bool HasNewFacts =
          any_of(drop_begin(S.Statements, NumSeen), [](const Statement &New) {
            return New.Kind == Statement::Fact || New.Kind == Statement::Floor;
          });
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
  };
  while (!Attempt()) {
    if (!retract())
      return false;
    // What was derived may rest on what has been retracted.
    S.Statements.resize(NumGiven);
    S.Floors = GivenFloors;
  }
  return true;
}

std::vector<unsigned> ConstraintSolver::proofOf(ArcId Arc) const {
  // Of several proofs this finds one among the statements that came first, so
  // those that name the count itself are put in front.
  std::vector<unsigned> Facts = facts();
  std::stable_partition(Facts.begin(), Facts.end(), [&](unsigned Index) {
    ArrayRef<Term> Sum = S.Statements[Index].Sum;
    return isOneArc(Sum) && Sum.front().Variable == Arc;
  });
  return minimalSubset(Facts, [&](ArrayRef<unsigned> Some) {
    Problem Part = problemOf(Some);
    return Propagation(Part.G).isDecided(Arc);
  });
}

std::vector<ArcId> ConstraintSolver::regionOf(ArcId Arc) const {
  Propagation P(Proved.G);
  IntEqClasses Regions = groupNodes(P);
  std::vector<ArcId> Members;
  for (auto [A, Link] : enumerate(Bare.Arcs))
    if (!P.isDecided(A) && Regions[Link.From] == Regions[Bare.Arcs[Arc].From])
      Members.push_back(A);
  return Members;
}

std::vector<Bounds>
ConstraintSolver::bounds(const SolverOptions &Options) const {
  // A ceiling is an equation with a slack, which a loop on its own node
  // carries.
  Problem Own = Proved;
  for (const Statement &Claim : S.Statements)
    if (Claim.Kind == Statement::Ceiling && Claim.Value.isExact()) {
      Statement Fact = Claim;
      Fact.Kind = Statement::Fact;
      Fact.Sum.push_back(
          {Own.G.addArc(FlowGraph::Outside, FlowGraph::Outside), 1});
      Own.Floors.resize(Own.G.Arcs.size());
      Own.assume(Fact);
    }
  std::vector<Bounds> Ranges = computeBounds(Own.G, Options);
  Ranges.resize(S.Arcs.size());
  for (auto [Range, Floor] : zip(Ranges, Own.Floors)) {
    Range.Min = SaturatingAdd(Range.Min, Floor);
    if (Range.Max)
      Range.Max = SaturatingAdd(*Range.Max, Floor);
  }
  return Ranges;
}

} // namespace flowkeep
