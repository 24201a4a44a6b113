#include "flowkeep/Flow/GraphSolver.h"
#include "Flow/GraphReach.h"
#include "Flow/Solver.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace flowkeep {

/// A node becomes an arc between two. The arcs are the calls, the nodes, the
/// edges, and then the ways out.
static FlowGraph networkOf(const CountedGraph &G, const GraphReach &Reach) {
  // A run ends in an endless loop seldom, for each trip round it.
  constexpr double LeakWeight = 1e-3;
  // A guess that was given counts for far more than the priors.
  constexpr double GuessWeight = 1e3;
  auto In = [](unsigned Node) { return 1 + (2 * Node); };
  auto Out = [](unsigned Node) { return 2 + (2 * Node); };
  FlowGraph Network;
  Network.NumNodes += 2 * G.Nodes.size();
  Network.addArc(FlowGraph::Outside, In(0), G.Calls);
  for (auto [Index, N] : enumerate(G.Nodes))
    Network.addArc(In(Index), Out(Index), N.Runs);
  for (const CountedGraph::Edge &E : G.Edges)
    Network.addArc(Out(E.From), In(E.To), E.Runs, E.Weight);
  for (unsigned Index = 0; Index != G.Nodes.size(); ++Index)
    if (Reach.Exits[Index] || Reach.IsTrapped[Index])
      Network.addArc(Out(Index), FlowGraph::Outside, {},
                     Reach.Exits[Index] ? 1 : LeakWeight);
  for (auto [Index, A] : enumerate(Network.Arcs))
    if (A.Flow.quality() == Quality::Estimated)
      Network.Targets.push_back(
          {{{ArcId(Index), 1}}, double(A.Flow.value()), GuessWeight});
  return Network;
}

Expected<GraphSolution> solveGraph(const CountedGraph &G,
                                   const SolverOptions &Options) {
  Expected<GraphReach> Reach = GraphReach::of(G);
  if (!Reach)
    return Reach.takeError();
  FlowGraph Facts = networkOf(G, *Reach), Solved = Facts;
  size_t FirstEdge = 1 + G.Nodes.size(), End = FirstEdge + G.Edges.size();
  GraphSolution Result;
  for (const Conflict &Found : solveOrRepair(Solved, Options)) {
    GraphSolution::Conflict &Own = Result.Conflicts.emplace_back();
    for (ArcId A : Found.Arcs) {
      Own.HasCalls |= A == 0;
      if (A && A < FirstEdge)
        Own.Nodes.push_back(A - 1);
      else if (A >= FirstEdge && A < End)
        Own.Edges.push_back(A - FirstEdge);
    }
  }
  // A fact that is in doubt bounds nothing.
  for (auto [Given, Found] : zip(Facts.Arcs, Solved.Arcs))
    if (!Found.Flow.isExact() && Given.Flow.isExact())
      Given.Flow = {};
  std::vector<Bounds> Ranges = computeBounds(Facts, Options);
  for (ArcId A = 0; A != End; ++A) {
    Count Runs = Solved.Arcs[A].Flow;
    GraphSolution::Value Own{
        Runs, Runs.isExact() ? Bounds{Runs.value(), Runs.value()} : Ranges[A]};
    if (!A)
      Result.Calls = Own;
    else
      (A < FirstEdge ? Result.Nodes : Result.Edges).push_back(Own);
  }
  return Result;
}

} // namespace flowkeep
