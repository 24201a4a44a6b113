/// \file
/// Why a count has its value in solved flow constraints.

#ifndef FLOWKEEP_LIB_FLOW_REASONS_H
#define FLOWKEEP_LIB_FLOW_REASONS_H

#include "flowkeep/Flow/FlowConstraints.h"
#include "flowkeep/Flow/SolverOptions.h"

namespace flowkeep {

struct Reasons {
  /// For an exact count, a minimal set of facts that prove it. For an estimate,
  /// a minimal set from which it follows, or else all that was said about the
  /// counts that were fitted with it.
  std::vector<unsigned> Statements;
  /// The branches whose priors went into that fit, nearest first.
  std::vector<BlockId> Priors;
};
Reasons reasonsFor(const FlowConstraints &S, ArcId Arc);

/// The range that the facts and the exact ceilings allow.
Bounds boundsOf(const FlowConstraints &S, ArcId Arc,
                const SolverOptions &Options);

} // namespace flowkeep

#endif
