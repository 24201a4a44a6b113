/// \file
/// How far a choice's probabilities lie from what its counts allow.

#ifndef FLOWKEEP_LIB_AUDIT_PROBABILITIES_H
#define FLOWKEEP_LIB_AUDIT_PROBABILITIES_H

#include "Audit/State.h"

namespace flowkeep {

/// The probabilities that one successor can have, both ends included.
struct ProbabilityRange {
  double Low;
  double High;
};

/// By successor index. Exact counts and floors limit it; estimates do not.
llvm::SmallVector<ProbabilityRange, 2>
allowedProbabilities(const FunctionState &State, const Choice &C);

/// The least probability that must move for \p Probabilities to be allowed.
double distance(llvm::ArrayRef<double> Probabilities,
                llvm::ArrayRef<ProbabilityRange> Allowed);

/// The same, if edges to one block are not told apart.
double distanceByTarget(const FunctionState &State, const Choice &C,
                        llvm::ArrayRef<ProbabilityRange> Allowed);

} // namespace flowkeep

#endif
