/// \file
/// What both solvers of a CountedGraph need to know of it.

#ifndef FLOWKEEP_LIB_FLOW_GRAPHREACH_H
#define FLOWKEEP_LIB_FLOW_GRAPHREACH_H

#include "flowkeep/Flow/GraphSolver.h"
#include "llvm/ADT/BitVector.h"

namespace flowkeep {

struct GraphReach {
  static llvm::Expected<GraphReach> of(const CountedGraph &G);

  /// Each is by node.
  llvm::BitVector Exits, IsReached, ReachesExit;
  /// It is in a loop that has no way out.
  llvm::BitVector IsTrapped;
};

} // namespace flowkeep

#endif
