#include "Flow/Region.h"
#include "Flow/Propagation.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace flowkeep {

std::optional<unsigned> Region::linkOf(ArcId A) const {
  auto Found = partition_point(Links, [&](const Link &L) { return L.Id < A; });
  if (Found == Links.end() || Found->Id != A)
    return std::nullopt;
  return Found - Links.begin();
}

std::vector<Wide> Region::excess(const Assignment &Values) const {
  std::vector<Wide> Excess;
  Excess.reserve(Nodes.size());
  for (const Node &N : Nodes)
    Excess.push_back(N.Supply - N.Demand);
  for (auto [L, Value] : zip(Links, Values)) {
    Excess[L.From] -= Value;
    Excess[L.To] += Value;
  }
  return Excess;
}

bool Region::conserves(const Assignment &Values) const {
  return all_of(excess(Values), [](Wide E) { return E == 0; });
}

bool Region::nearlyConserves(const Assignment &Values) const {
  Wide Unaccounted = 0;
  for (Wide Excess : excess(Values))
    Unaccounted += std::max<Wide>(Excess, 0);
  return 100 * Unaccounted <= *max_element(Values);
}

bool Region::meetsEquations(const Assignment &Values) const {
  return all_of(Equations, [&](const Equation &Eq) {
    return evaluate(Eq.Terms, Values) == Eq.Total;
  });
}

/// The prior chance of each arc among those that leave the same node.
static std::vector<long double> priorChances(const Propagation &P) {
  // Even an arc that is thought dead must be able to take flow.
  constexpr long double LeastChance = 1e-15L;
  struct Totals {
    long double Counted = 0;
    long double Probability = 0;
    unsigned NumArcs = 0;
    bool AllCounted = true;
  };
  const FlowGraph &G = P.graph();
  std::vector<Totals> Leaving(G.NumNodes);
  for (auto [Id, A] : enumerate(G.Arcs)) {
    if (!P.mayCarryFlow(Id))
      continue;
    Totals &T = Leaving[A.From];
    T.Counted += A.Flow.valueOr(0);
    T.Probability += A.Probability;
    T.AllCounted &= A.Flow.isKnown();
    ++T.NumArcs;
  }
  std::vector<long double> Chances(G.Arcs.size());
  for (auto [Id, A] : enumerate(G.Arcs)) {
    if (P.isDecided(Id))
      continue;
    const Totals &T = Leaving[A.From];
    long double Chance = 1.0L / T.NumArcs;
    if (T.AllCounted && T.Counted > 0)
      Chance = A.Flow.value() / T.Counted;
    else if (T.Probability > 0)
      Chance = A.Probability / T.Probability;
    Chances[Id] = std::max(Chance * A.Plausibility, LeastChance);
  }
  return Chances;
}

/// Nodes belong together if an open arc or an equation ties them.
static IntEqClasses groupNodes(const Propagation &P) {
  const FlowGraph &G = P.graph();
  IntEqClasses Groups(G.NumNodes);
  for (auto [Id, A] : enumerate(G.Arcs))
    if (!P.isDecided(Id))
      Groups.join(A.From, A.To);
  for (const Equation &Eq : G.Equations) {
    std::optional<NodeId> First;
    for (Term T : Eq.Terms)
      if (!P.isDecided(T.Variable)) {
        NodeId N = G.Arcs[T.Variable].From;
        First = Groups.join(First.value_or(N), N);
      }
  }
  Groups.compress();
  return Groups;
}

std::vector<Region> findRegions(const Propagation &P) {
  constexpr unsigned None = ~0U;
  const FlowGraph &G = P.graph();
  std::vector<Region> Regions;
  if (all_of(seq<ArcId>(G.Arcs.size()),
             [&](ArcId A) { return P.isDecided(A); }))
    return Regions;

  IntEqClasses Groups = groupNodes(P);
  std::vector<long double> Chances = priorChances(P);
  std::vector<unsigned> RegionOfGroup(Groups.getNumClasses(), None);
  std::vector<unsigned> LocalNode(G.NumNodes, None);
  std::vector<unsigned> LocalLink(G.Arcs.size(), None);

  auto RegionOf = [&](NodeId N) -> Region & {
    unsigned &Index = RegionOfGroup[Groups[N]];
    if (Index == None) {
      Index = Regions.size();
      Regions.emplace_back();
    }
    return Regions[Index];
  };
  auto Local = [&](Region &R, NodeId N) {
    if (LocalNode[N] == None) {
      LocalNode[N] = R.Nodes.size();
      Region::Node &New = R.Nodes.emplace_back();
      for (const Incidence::End &E : P.incidence().at(N))
        if (P.isDecided(E.Id))
          (E.Leaves ? New.Demand : New.Supply) += P.value(E.Id);
    }
    return LocalNode[N];
  };

  for (ArcId Id = 0; Id != G.Arcs.size(); ++Id) {
    if (P.isDecided(Id))
      continue;
    const Arc &A = G.Arcs[Id];
    Region &R = RegionOf(A.From);
    LocalLink[Id] = R.Links.size();
    R.Links.push_back({Local(R, A.From), Local(R, A.To), Id, A.Flow,
                       Chances[Id], A.From == FlowGraph::Outside});
  }
  for (const Equation &Eq : G.Equations) {
    Equation Rest{{}, Eq.Total};
    Region *Owner = nullptr;
    for (Term T : Eq.Terms) {
      if (P.isDecided(T.Variable)) {
        Rest.Total -= T.Factor * P.value(T.Variable);
        continue;
      }
      Rest.Terms.push_back({LocalLink[T.Variable], T.Factor});
      Owner = &RegionOf(G.Arcs[T.Variable].From);
    }
    if (Owner)
      Owner->Equations.push_back(std::move(Rest));
  }
  return Regions;
}

} // namespace flowkeep
