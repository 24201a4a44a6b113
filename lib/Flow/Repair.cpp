/// \file
/// What to do when the facts contradict each other: name the conflicts through
/// Z3's unsat cores, and change the facts by the least total amount.

#include "Flow/Fit.h"
#include "Flow/Propagation.h"
#include "Flow/RegionProgram.h"
#include "Flow/Route.h"
#include "Flow/Solver.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace flowkeep {
namespace {

/// An exact arc or an equation of the graph.
struct Fact {
  Equation Claim;
  bool IsArc;
  unsigned Index;
  bool Invalidated = false;
};

} // namespace

static std::vector<Fact> listFacts(const FlowGraph &G) {
  std::vector<Fact> Facts;
  for (ArcId A = 0; A != G.Arcs.size(); ++A)
    if (G.Arcs[A].Flow.isExact())
      Facts.push_back({{{{A, 1}}, G.Arcs[A].Flow.value()}, true, A});
  for (unsigned Index = 0; Index != G.Equations.size(); ++Index)
    Facts.push_back({G.Equations[Index], false, Index});
  return Facts;
}

/// \p G with the facts that \p Keep accepts. The other arcs become guesses.
static FlowGraph restate(const FlowGraph &G, ArrayRef<Fact> Facts,
                         function_ref<bool(const Fact &)> Keep) {
  FlowGraph Result{G.NumNodes, G.Arcs, {}, G.Targets};
  for (const Fact &F : Facts) {
    if (F.IsArc) {
      Count Claimed = Count::exact(uint64_t(F.Claim.Total));
      Result.Arcs[F.Index].Flow = Keep(F) ? Claimed : Claimed.demoted();
    } else if (Keep(F)) {
      Result.Equations.push_back(F.Claim);
    }
  }
  return Result;
}

static void addTo(Conflict &C, const Fact &F) {
  if (F.IsArc)
    C.Arcs.push_back(F.Index);
  else
    C.Equations.push_back(F.Index);
}

/// Every arc of \p G as one region, so that link and arc numbers agree.
static Region wholeGraph(const FlowGraph &G) {
  Region R;
  R.Nodes.resize(G.NumNodes);
  for (ArcId A = 0; A != G.Arcs.size(); ++A)
    R.Links.push_back({G.Arcs[A].From, G.Arcs[A].To, A, G.Arcs[A].Flow, 1,
                       G.Arcs[A].From == FlowGraph::Outside});
  return R;
}

bool approximate(FlowGraph &G) {
  Propagation P(G, /*Lenient=*/true);
  Assignment Values(G.Arcs.size());
  for (auto [A, Value] : enumerate(Values))
    Value = P.value(A);
  for (const Region &R : findRegions(P)) {
    Assignment Fitted = fit(R);
    route(R, Fitted);
    for (auto [L, Value] : zip(R.Links, Fitted))
      Values[L.Id] = Value;
  }

  Region Whole = wholeGraph(G);
  if (!Whole.nearlyConserves(Values) || !route(Whole, Values))
    return false;
  for (auto [A, Value] : zip(G.Arcs, Values))
    A.Flow = Count::estimated(uint64_t(Value));
  return true;
}

/// Drops the members of the last core that the contradiction does not need.
static std::vector<unsigned> minimalCore(RegionProgram &Program) {
  std::vector<unsigned> Core = Program.core();
  for (size_t Next = 0; Next < Core.size();) {
    std::vector<unsigned> Fewer = Core;
    Fewer.erase(Fewer.begin() + std::ptrdiff_t(Next));
    if (Program.check(Fewer) == Outcome::Unsatisfiable)
      Core = Program.core();
    else
      ++Next;
  }
  return Core;
}

/// Sets aside one conflict after another, until the other facts agree.
static std::vector<Conflict> findConflicts(RegionProgram &Program,
                                           MutableArrayRef<Fact> Facts) {
  // These are the program's first switches, so each has its fact's number.
  std::vector<unsigned> Trusted;
  for (const Fact &F : Facts)
    Trusted.push_back(
        Program.offer({F.Claim.Terms, Relation::Equal, F.Claim.Total}));

  std::vector<Conflict> Conflicts;
  while (Program.check(Trusted) == Outcome::Unsatisfiable) {
    Conflict &Found = Conflicts.emplace_back();
    for (unsigned Index : minimalCore(Program)) {
      Facts[Index].Invalidated = true;
      addTo(Found, Facts[Index]);
    }
    erase_if(Trusted, [&](unsigned Index) { return Facts[Index].Invalidated; });
  }
  return Conflicts;
}

/// Corrects \p Facts, and doubts those that change.
static bool findLeastRepair(RegionProgram &Program,
                            MutableArrayRef<Fact> Facts) {
  std::vector<Equation> SoftConstraints;
  for (const Fact &F : Facts)
    SoftConstraints.push_back(F.Claim);
  if (Program.approach(SoftConstraints) != Outcome::Satisfiable)
    return false;
  Assignment Values = Program.solution();
  for (Fact &F : Facts) {
    Wide Total = evaluate(F.Claim.Terms, Values);
    F.Invalidated |= std::exchange(F.Claim.Total, Total) != Total;
  }
  return true;
}

/// Without Z3: a run of facts that ends in a contradiction, found by bisection.
static Conflict locateConflict(const FlowGraph &G, ArrayRef<Fact> Facts) {
  auto Agree = [&](const Fact *Begin, const Fact *End) {
    FlowGraph Part = restate(
        G, Facts, [&](const Fact &F) { return Begin <= &F && &F < End; });
    return !Propagation(Part).foundContradiction();
  };
  const Fact *Last = partition_point(
      Facts, [&](const Fact &F) { return Agree(Facts.begin(), &F + 1); });
  const Fact *End = Last == Facts.end() ? Last : Last + 1;
  const Fact *First =
      std::partition_point(Facts.begin(), End, [&](const Fact &F) {
        return Last != Facts.end() && !Agree(&F + 1, End);
      });
  Conflict Found;
  for (const Fact &F : make_range(First, End))
    addTo(Found, F);
  return Found;
}

std::vector<Conflict> solveOrRepair(FlowGraph &G,
                                    const SolverOptions &Options) {
  if (solve(G, Options))
    return {};

  std::vector<Fact> Facts = listFacts(G);
  FlowGraph Bare = restate(G, Facts, [](const Fact &) { return false; });
  std::vector<Conflict> Conflicts;
  bool Repaired = false;
  Prover Z3(Options.Budget);
  if (Region Whole = wholeGraph(G); RegionProgram::canAfford(Z3, Whole)) {
    Propagation P(Bare);
    RegionProgram Program(Z3, P, Whole);
    Conflicts = findConflicts(Program, Facts);
    Repaired = findLeastRepair(Program, Facts);
  }
  if (Conflicts.empty())
    Conflicts.push_back(locateConflict(G, listFacts(G)));

  // The values come from all the corrected facts, and the qualities from those
  // that were never in doubt.
  FlowGraph Values = restate(G, Facts, [](const Fact &) { return true; });
  FlowGraph Proved =
      restate(G, Facts, [](const Fact &F) { return !F.Invalidated; });
  if (Repaired && solve(Values, Options) && solve(Proved, Options)) {
    for (auto [A, Value, Own] : zip(G.Arcs, Values.Arcs, Proved.Arcs))
      A.Flow = Own.Flow == Value.Flow ? Value.Flow : Value.Flow.demoted();
  } else if (!approximate(G)) {
    // With no facts left there is nothing to contradict.
    solve(Bare, Options);
    G.Arcs = std::move(Bare.Arcs);
  }
  return Conflicts;
}

} // namespace flowkeep
