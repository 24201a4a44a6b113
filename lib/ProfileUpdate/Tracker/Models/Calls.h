/// \file
/// A function's counts include its calls' share of its callees' counts.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_CALLS_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_CALLS_H

#include "ProfileUpdate/Tracker/Change.h"

namespace flowkeep {

/// The functions that \p C may have left being called more or less often: it
/// deleted, moved, added or redirected a call. \p P is the profile after it.
llvm::SmallVector<llvm::Function *>
findDisturbedCallees(const Change &C, const FunctionProfile &P);

/// How many fewer calls of \p Callee the function now makes.
uint64_t lostCalls(const Change &C, const FunctionProfile &P,
                   const llvm::Function &Callee);

} // namespace flowkeep

#endif
