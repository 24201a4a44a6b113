#include "Flow/Region.h"
#include "Flow/Propagation.h"
#include "Flow/Tuning.h"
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

constexpr unsigned None = ~0U;

/// Renumbers the open terms of \p Sum, and returns the total of the others.
template <typename TermsT, typename ValueFnT>
static Wide keepOpenTerms(TermsT &Sum, ArrayRef<unsigned> NewNumbers,
                          ValueFnT ValueOf) {
  Wide Decided = 0;
  for (Term &T : Sum) {
    if (NewNumbers[T.Variable] == None)
      Decided += T.Factor * ValueOf(T.Variable);
    T.Variable = NewNumbers[T.Variable];
  }
  erase_if(Sum, [](Term T) { return T.Variable == None; });
  return Decided;
}

Region Region::without(const BitVector &Held) const {
  Region Rest{Nodes, {}, Equations, Targets};
  std::vector<unsigned> NewNumbers(Links.size(), None);
  auto GuessOf = [&](unsigned Index) {
    return Wide(Links[Index].Guess.value());
  };
  for (auto [Index, L] : enumerate(Links))
    if (Held[Index]) {
      Rest.Nodes[L.To].Supply += GuessOf(Index);
      Rest.Nodes[L.From].Demand += GuessOf(Index);
    } else {
      NewNumbers[Index] = Rest.Links.size();
      Rest.Links.push_back(L);
    }
  for (Equation &Eq : Rest.Equations)
    Eq.Total -= keepOpenTerms(Eq.Terms, NewNumbers, GuessOf);
  for (Target &T : Rest.Targets)
    T.Value -= double(keepOpenTerms(T.Terms, NewNumbers, GuessOf));
  return Rest;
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
    Chances[Id] = std::max(Chance * A.Plausibility, FitTuning::LeastChance);
  }
  return Chances;
}

IntEqClasses groupNodes(const Propagation &P) {
  const FlowGraph &G = P.graph();
  IntEqClasses Groups(G.NumNodes);
  for (auto [Id, A] : enumerate(G.Arcs))
    if (!P.isDecided(Id))
      Groups.join(A.From, A.To);
  auto Tie = [&](ArrayRef<Term> Sum) {
    std::optional<NodeId> First;
    for (Term T : Sum)
      if (!P.isDecided(T.Variable)) {
        NodeId N = G.Arcs[T.Variable].From;
        First = Groups.join(First.value_or(N), N);
      }
  };
  for (const Equation &Eq : G.Equations)
    Tie(Eq.Terms);
  for (const Target &T : G.Targets)
    Tie(T.Terms);
  Groups.compress();
  return Groups;
}

std::vector<Region> findRegions(const Propagation &P) {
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
  auto OwnerOf = [&](ArrayRef<Term> Sum) -> Region * {
    const Term *Open =
        find_if(Sum, [&](Term T) { return !P.isDecided(T.Variable); });
    return Open == Sum.end() ? nullptr : &RegionOf(G.Arcs[Open->Variable].From);
  };
  auto ValueOf = [&](ArcId A) { return P.value(A); };
  for (const Equation &Eq : G.Equations)
    if (Region *Owner = OwnerOf(Eq.Terms)) {
      Equation &Rest = Owner->Equations.emplace_back(Eq);
      Rest.Total -= keepOpenTerms(Rest.Terms, LocalLink, ValueOf);
    }
  for (const Target &T : G.Targets)
    if (Region *Owner = OwnerOf(T.Terms)) {
      Target &Rest = Owner->Targets.emplace_back(T);
      Rest.Value -= double(keepOpenTerms(Rest.Terms, LocalLink, ValueOf));
    }
  return Regions;
}

} // namespace flowkeep
