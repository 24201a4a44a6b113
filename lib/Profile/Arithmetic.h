/// \file
/// Arithmetic on counts that are on their way to the solver.

#ifndef FLOWKEEP_LIB_PROFILE_ARITHMETIC_H
#define FLOWKEEP_LIB_PROFILE_ARITHMETIC_H

#include "flowkeep/Flow/BlockCounts.h"
#include "llvm/ADT/STLExtras.h"

namespace flowkeep {

/// A sum that is too large is unknown, and a difference below zero is an
/// estimate of none. If the operands were exact, the solver names the conflict.
inline Count add(Count A, Count B) {
  return A.plus(B).value_or(Count::unknown());
}
inline Count subtract(Count A, Count B) {
  return A.minus(B).value_or(Count::estimated(0));
}

/// Calls \p Fn on each count of \p A and the same count of \p B.
template <typename FnT>
void forEachPair(BlockCounts &A, BlockCounts &B, FnT Fn) {
  for (Count BlockCounts::*Field :
       {&BlockCounts::Executions, &BlockCounts::Exits, &BlockCounts::Leaked,
        &BlockCounts::Gained})
    Fn(A.*Field, B.*Field);
  for (auto [X, Y] : llvm::zip(A.Edges, B.Edges))
    Fn(X, Y);
}

} // namespace flowkeep

#endif
