/// \file
/// What is left of a function's counts when its calls change.

#ifndef FLOWKEEP_LIB_PROFILE_REMAINDER_H
#define FLOWKEEP_LIB_PROFILE_REMAINDER_H

#include "flowkeep/ProfileUpdate/FunctionProfile.h"

namespace flowkeep {

/// Takes \p Calls, and their share of every count, out of \p Callee. Rounding
/// may leave it for the solver to balance.
void keepRemainder(FunctionProfile &Callee, Count Calls);

/// Its calls are no longer those that were counted, so nothing stays exact but
/// the absence of leaks.
void demoteAll(FunctionProfile &P);

/// Makes every count exactly zero.
void fillWithZeros(FunctionProfile &P);

} // namespace flowkeep

#endif
