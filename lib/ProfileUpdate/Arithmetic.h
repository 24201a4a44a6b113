/// \file
/// Arithmetic on counts that are on their way to the solver.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_ARITHMETIC_H
#define FLOWKEEP_LIB_PROFILEUPDATE_ARITHMETIC_H

#include "flowkeep/Flow/Count.h"

namespace flowkeep {

/// A result that does not fit is left to the solver, which will name the
/// conflict if the operands were exact.
inline Count add(Count A, Count B) {
  return A.plus(B).value_or(Count::unknown());
}
inline Count subtract(Count A, Count B) {
  return A.minus(B).value_or(Count::estimated(0));
}

} // namespace flowkeep

#endif
