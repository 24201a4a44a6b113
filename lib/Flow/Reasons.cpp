#include "Flow/Reasons.h"
#include "Flow/Problem.h"
#include "Flow/Propagation.h"
#include "Flow/Solver.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace flowkeep {

/// With \p Numbers assumed, facts before estimates.
static Problem problemOf(const FlowConstraints &S, ArrayRef<unsigned> Numbers) {
  Problem Own(S, Numbers);
  for (unsigned Index : Numbers)
    if (!isFact(S.statements()[Index]))
      Own.assume(S.statements()[Index]);
  return Own;
}

/// A minimal subset of \p Numbers that decides \p Arc. Those that name it are
/// preferred, and then the facts.
static std::vector<unsigned> derive(const FlowConstraints &S, ArcId Arc,
                                    std::vector<unsigned> Numbers) {
  std::stable_partition(Numbers.begin(), Numbers.end(), [&](unsigned Index) {
    ArrayRef<Term> Sum = S.statements()[Index].Sum;
    return isOneArc(Sum) && Sum.front().Variable == Arc;
  });
  return minimalSubset(Numbers, [&](ArrayRef<unsigned> Some) {
    return Propagation(problemOf(S, Some).G, /*Lenient=*/true).isDecided(Arc);
  });
}

Reasons reasonsFor(const FlowConstraints &S, ArcId Arc) {
  std::vector<unsigned> Held = factsOf(S);
  if (S.known(Arc).isExact())
    return {derive(S, Arc, Held), {}};
  // An estimate that the solution differs from has given way, as a target.
  for (auto [Index, Claim] : enumerate(S.statements()))
    if (Claim.Kind == Statement::Estimate && isOneArc(Claim.Sum) &&
        Claim.Value.isKnown() &&
        Claim.Value.value() == S.known(Claim.Sum.front().Variable).value())
      Held.push_back(Index);
  Problem Own = problemOf(S, Held);
  Propagation P(Own.G, /*Lenient=*/true);
  if (P.isDecided(Arc))
    return {derive(S, Arc, Held), {}};

  // The region is searched from the count outwards, along with its boundary.
  SetVector<ArcId> Near;
  Near.insert(Arc);
  for (size_t Next = 0; Next != Near.size(); ++Next)
    if (ArcId A = Near[Next]; !P.isDecided(A))
      for (NodeId End : {Own.G.Arcs[A].From, Own.G.Arcs[A].To})
        for (const Incidence::End &E : P.incidence().at(End))
          if (E.Id < S.arcs().size() && End != FlowGraph::Outside)
            Near.insert(E.Id);
  Reasons Found;
  for (auto [Index, Claim] : enumerate(S.statements()))
    if (any_of(Claim.Sum, [&](Term T) { return Near.contains(T.Variable); }) &&
        (Claim.Kind != Statement::Ceiling || Claim.Value.isExact() ||
         Claim.Sum.front().Variable == Arc))
      Found.Statements.push_back(Index);
  SetVector<BlockId> Branches;
  for (ArcId A : Near)
    if (const FlowConstraints::ArcInfo &Info = S.arcs()[A];
        !P.isDecided(A) && Info.Kind == FlowConstraints::ArcInfo::Edge &&
        S.priorOf(Info.From))
      Branches.insert(Info.From);
  Found.Priors.assign(Branches.begin(), Branches.end());
  return Found;
}

Bounds boundsOf(const FlowConstraints &S, ArcId Arc,
                const SolverOptions &Options) {
  Problem Own(S, factsOf(S));
  // A ceiling is an equation with a slack, which a loop on one node carries.
  for (const Statement &Claim : S.statements())
    if (Claim.Kind == Statement::Ceiling && Claim.Value.isExact()) {
      Statement Fact = Claim;
      Fact.Kind = Statement::Fact;
      Fact.Sum.push_back(
          {Own.G.addArc(FlowGraph::Outside, FlowGraph::Outside), 1});
      Own.Floors.resize(Own.G.Arcs.size());
      Own.assume(Fact);
    }
  Bounds Range = computeBounds(Own.G, Options, Arc)[Arc];
  Range.Min = SaturatingAdd(Range.Min, Own.Floors[Arc]);
  if (Range.Max)
    Range.Max = SaturatingAdd(*Range.Max, Own.Floors[Arc]);
  return Range;
}

} // namespace flowkeep
