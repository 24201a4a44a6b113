/// \file
/// How far a choice's odds lie from what its counts allow.

#ifndef FLOWKEEP_LIB_AUDIT_ODDS_H
#define FLOWKEEP_LIB_AUDIT_ODDS_H

#include "Audit/State.h"

namespace flowkeep {

/// The probabilities that one way can have, both ends included.
struct OddsRange {
  double Low;
  double High;
};

/// By successor index. Exact counts and floors limit it; estimates do not.
llvm::SmallVector<OddsRange, 2> allowedOdds(const FunctionState &State,
                                            const Choice &C);

/// The least probability that must move for \p Odds to be allowed.
double distance(llvm::ArrayRef<double> Odds, llvm::ArrayRef<OddsRange> Allowed);

/// The same, if ways to one block are not told apart.
double distanceByTarget(const FunctionState &State, const Choice &C,
                        llvm::ArrayRef<OddsRange> Allowed);

} // namespace flowkeep

#endif
