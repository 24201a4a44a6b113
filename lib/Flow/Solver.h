/// \file
/// Completes a partly counted flow graph.
///
/// The constraints are: flow is conserved, no count is negative, the equations
/// hold, and flow does not circle in a loop that nothing enters.
///
/// 1. Propagation decides what it can, and cuts the rest into regions.
/// 2. Each region is estimated from the prior probabilities. Where that
/// estimate does
///    not itself show that every count in the region is free, Z3 proves which
///    are unique, and finds the nearest solution if the estimate is not one.
/// 3. Past Z3's budget the estimate stands. It conserves flow.
///
/// docs/solver.md has the details.

#ifndef FLOWKEEP_LIB_FLOW_SOLVER_H
#define FLOWKEEP_LIB_FLOW_SOLVER_H

#include "Flow/FlowGraph.h"
#include "flowkeep/Flow/SolverOptions.h"

namespace flowkeep {

/// Z3 takes milliseconds, and the tracker runs after most passes on most
/// functions.
constexpr SolverOptions WithoutZ3{0};
/// For bounds, which are asked for by a person who will wait for them.
constexpr SolverOptions Patient{200'000'000};

/// Facts that cannot all be true.
struct Conflict {
  llvm::SmallVector<ArcId, 4> Arcs;
  llvm::SmallVector<unsigned, 0> Equations;
};

/// Gives every arc a count, exact if the facts decide it. Returns false, and
/// changes nothing, if the facts contradict each other.
bool solve(FlowGraph &G, const SolverOptions &Options = {});

/// For facts that contradict each other a little: replaces all counts with
/// estimates that balance, without Z3. Returns false, and changes nothing, if
/// more than a hundredth of the flow is unaccounted for.
bool approximate(FlowGraph &G);

/// For guesses that need not balance: where a node has one arc without a count,
/// that gets the difference of the others, or nothing if that is negative.
void spread(FlowGraph &G);

/// Like solve(), but on a contradiction it changes the facts by the least total
/// amount, and returns the conflicts. A fact in a conflict stays exact only
/// if the other facts prove it.
std::vector<Conflict> solveOrRepair(FlowGraph &G,
                                    const SolverOptions &Options = {});

/// The range that the facts allow for each arc. A range always holds the truth,
/// and is tight unless the budget ran out, or \p Only names another arc.
std::vector<Bounds> computeBounds(const FlowGraph &G,
                                  const SolverOptions &Options = {},
                                  std::optional<ArcId> Only = std::nullopt);

} // namespace flowkeep

#endif
