#include "Flow/Solver.h"
#include "Flow/Fit.h"
#include "Flow/Propagation.h"
#include "Flow/RegionProgram.h"
#include "Flow/Route.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace flowkeep {
namespace {

struct RegionAnswer {
  Assignment Values;
  BitVector Unique;
};

} // namespace

/// The region's own guesses if they nearly balance, and otherwise the flow that
/// the probabilities suggest. By probabilities, a small error in a loop's exits
/// would rescale it.
static Assignment chooseTarget(const Region &R) {
  Assignment Guesses;
  for (const Region::Link &L : R.Links) {
    if (!L.Guess.isKnown() || !R.Targets.empty())
      return fit(R);
    Guesses.push_back(L.Guess.value());
  }
  return R.nearlyConserves(Guesses) ? Guesses : fit(R);
}

/// Returns nothing if the region has no solution.
static std::optional<RegionAnswer> solveRegion(Prover &Z3, const Propagation &P,
                                               const Region &R) {
  RegionAnswer Answer{chooseTarget(R), BitVector(R.Links.size())};
  if (!route(R, Answer.Values))
    return std::nullopt;
  if (!RegionProgram::canAfford(Z3, R))
    return Answer;
  bool IsSolution = R.meetsEquations(Answer.Values) &&
                    findIslands(Z3, P, R, Answer.Values).empty();
  if (IsSolution && R.Equations.empty() && everyLinkCanVary(R, Answer.Values))
    return Answer;

  RegionProgram Program(Z3, P, R);
  if (!IsSolution) {
    std::vector<Equation> SoftConstraints;
    for (unsigned Link = 0; Link != R.Links.size(); ++Link)
      SoftConstraints.push_back({{{Link, 1}}, Answer.Values[Link]});
    Outcome Result = Program.approach(SoftConstraints);
    if (Result == Outcome::Unsatisfiable)
      return std::nullopt;
    if (Result != Outcome::Satisfiable)
      return Answer;
    Answer.Values = Program.solution();
  }
  Answer.Unique = Program.uniqueLinks(Answer.Values);
  return Answer;
}

/// Rounding can leave a loop running after its way in has become zero.
static void clearEstimatedIslands(FlowGraph &G, const Incidence &Ends) {
  for (const Island &Found :
       findIslands(Ends, [&](ArcId A) { return G.Arcs[A].Flow.value() > 0; }))
    if (none_of(Found.Inner, [&](ArcId A) { return G.Arcs[A].Flow.isExact(); }))
      for (ArcId A : Found.Inner)
        G.Arcs[A].Flow = Count::estimated(0);
}

bool solve(FlowGraph &G, const SolverOptions &Options) {
  Propagation P(G);
  if (P.foundContradiction())
    return false;

  std::vector<Count> Flows(G.Arcs.size());
  for (auto [A, Flow] : enumerate(Flows))
    if (P.isDecided(A))
      Flow = Count::exact(uint64_t(P.value(A)));

  Prover Z3(Options.Budget);
  std::vector<Region> Regions = findRegions(P);
  // One hard region must not starve the many easy ones.
  stable_sort(Regions, [](const Region &A, const Region &B) {
    return A.Links.size() < B.Links.size();
  });
  for (const Region &R : Regions) {
    std::optional<RegionAnswer> Answer = solveRegion(Z3, P, R);
    if (!Answer)
      return false;
    for (auto [Index, L] : enumerate(R.Links)) {
      auto Value = uint64_t(Answer->Values[Index]);
      Flows[L.Id] =
          Answer->Unique[Index] ? Count::exact(Value) : Count::estimated(Value);
    }
  }
  for (auto [A, Flow] : zip(G.Arcs, Flows))
    A.Flow = Flow;
  if (!Regions.empty())
    clearEstimatedIslands(G, P.incidence());
  return true;
}

std::vector<Bounds> computeBounds(const FlowGraph &G,
                                  const SolverOptions &Options,
                                  std::optional<ArcId> Only) {
  std::vector<Bounds> Ranges(G.Arcs.size());
  Propagation P(G);
  if (P.foundContradiction())
    return Ranges;
  for (auto [A, Range] : enumerate(Ranges))
    if (P.isDecided(A))
      Range = {uint64_t(P.value(A)), uint64_t(P.value(A))};

  Prover Z3(Options.Budget);
  for (const Region &R : findRegions(P)) {
    if (!RegionProgram::canAfford(Z3, R) || (Only && !R.linkOf(*Only)))
      continue;
    RegionProgram Program(Z3, P, R);
    for (auto [Index, L] : enumerate(R.Links))
      if (!Only || L.Id == Only)
        Ranges[L.Id] = Program.bounds(Index);
  }
  return Ranges;
}

} // namespace flowkeep
