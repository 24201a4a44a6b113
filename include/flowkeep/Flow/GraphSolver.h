/// \file
/// Fills in the counts of a partly counted graph. It needs no IR.
/// examples/research/Solve.cpp uses it, and docs/solver.md explains the method.

#ifndef FLOWKEEP_FLOW_GRAPHSOLVER_H
#define FLOWKEEP_FLOW_GRAPHSOLVER_H

#include "flowkeep/Flow/Count.h"
#include "flowkeep/Flow/SolverOptions.h"
#include "llvm/Support/Error.h"
#include <vector>

namespace flowkeep {

/// Flow starts at node 0, and is conserved. It ends at a node without
/// successors, at one that says so, and in a loop that has no way out.
///
/// An exact count is a fact, an estimated one a guess to stay near, and an
/// unknown one is to be found.
struct CountedGraph {
  struct Node {
    Count Runs = {};
    bool MayExit = false;
  };
  struct Edge {
    unsigned From;
    unsigned To;
    Count Runs = {};
    /// Its prior weight among the edges that leave `From`, for estimates.
    double Weight = 1;
  };

  /// How often flow started.
  Count Calls;
  std::vector<Node> Nodes;
  std::vector<Edge> Edges;
};

struct GraphSolution {
  struct Value {
    /// It is exact if the facts decide it.
    Count Runs;
    /// What the facts allow. It always holds the truth, and is tight unless
    /// the budget ran out.
    Bounds Range = {};
  };
  /// Facts that cannot all be true. They are changed by the least total amount.
  struct Conflict {
    bool HasCalls = false;
    std::vector<unsigned> Nodes;
    std::vector<unsigned> Edges;
  };

  Value Calls;
  std::vector<Value> Nodes;
  std::vector<Value> Edges;
  std::vector<Conflict> Conflicts;
};

/// Both fail on a graph with no node, an edge to a missing one, or a weight
/// that is negative or not finite.
llvm::Expected<GraphSolution> solveGraph(const CountedGraph &G,
                                         const SolverOptions &Options = {});
/// LLVM's profi, for comparison. It gives only estimates, takes no priors, and
/// gives zero to what lies on no path from the start to an exit.
llvm::Expected<GraphSolution> solveGraphWithProfi(const CountedGraph &G);

} // namespace flowkeep

#endif
