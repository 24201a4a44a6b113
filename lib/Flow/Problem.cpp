#include "Flow/Problem.h"
#include "Flow/Tuning.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace flowkeep {

std::vector<unsigned> factsOf(const FlowConstraints &S) {
  std::vector<unsigned> Facts;
  for (auto [Index, Claim] : enumerate(S.statements()))
    if (isFact(Claim))
      Facts.push_back(Index);
  return Facts;
}

/// Each member is found by bisection.
std::vector<unsigned>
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

static FlowGraph graphOf(const FlowConstraints &S) {
  using ArcInfo = FlowConstraints::ArcInfo;
  FlowGraph G;
  // By the arc of a block.
  std::vector<NodeId> Heads(S.arcs().size());
  for (auto [Head, Info] : zip(Heads, S.arcs()))
    if (Info.Kind == ArcInfo::Block) {
      Head = G.addNode();
      G.addNode();
    }
  G.Arcs.reserve(S.arcs().size());
  for (const ArcInfo &Info : S.arcs()) {
    NodeId Tail = Heads[S.block(Info.From)] + 1;
    switch (Info.Kind) {
    case ArcInfo::Block:
      G.addArc(G.Arcs.empty() ? FlowGraph::Outside : Tail - 1, Tail);
      break;
    case ArcInfo::Edge:
      G.addArc(Tail, Heads[S.block(Info.To)]);
      break;
    case ArcInfo::Exit:
      G.addArc(Tail, FlowGraph::Outside);
      break;
    case ArcInfo::Leak:
      G.addArc(Tail, FlowGraph::Outside, {}, FitTuning::LeakChance);
      break;
    case ArcInfo::Gain:
      G.addArc(FlowGraph::Outside, Tail, {}, FitTuning::LeakChance);
      break;
    }
  }
  return G;
}

Problem::Problem(const FlowConstraints &S, ArrayRef<unsigned> Facts)
    : G(graphOf(S)), Floors(G.Arcs.size()) {
  for (unsigned Index : Facts)
    if (const Statement &Claim = S.statements()[Index];
        Claim.Kind == Statement::Floor) {
      ArcId A = Claim.Sum.front().Variable;
      uint64_t Floor = std::max(Floors[A], Claim.Value.value());
      G.addArc(G.Arcs[A].From, G.Arcs[A].To,
               Count::exact(Floor - std::exchange(Floors[A], Floor)),
               /*Probability=*/0);
    }
  for (unsigned Index : Facts)
    if (S.statements()[Index].Kind == Statement::Fact)
      assume(S.statements()[Index]);
}

void Problem::assume(const Statement &Claim) {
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

void Problem::addTarget(ArrayRef<Term> Sum, double Value, double Weight) {
  if (all_of(Sum, [&](Term T) { return G.Arcs[T.Variable].Flow.isExact(); }))
    return;
  for (Term T : Sum)
    Value -= double(T.Factor) * double(Floors[T.Variable]);
  G.Targets.push_back({SmallVector<Term, 1>(Sum), Value, Weight});
}

} // namespace flowkeep
