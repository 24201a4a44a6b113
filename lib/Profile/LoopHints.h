/// \file
/// Keeps in step with the counts what LLVM reads of loops before their weights.

#ifndef FLOWKEEP_LIB_PROFILE_LOOPHINTS_H
#define FLOWKEEP_LIB_PROFILE_LOOPHINTS_H

#include "flowkeep/ProfileUpdate/FunctionProfile.h"
#include "llvm/IR/PassManager.h"

namespace flowkeep {

/// Gives each header of an irreducible loop its count as `!irr_loop`. Weights
/// alone cannot say how flow divides among the entries of such a loop.
void addHeaderWeights(const FunctionProfile &P,
                      llvm::FunctionAnalysisManager &FAM);

/// Drops the weights that give a loop no way out, where that loop is only
/// thought not to have run. `BlockFrequencyInfo` would make it the hottest of
/// all.
void openColdLoops(const FunctionProfile &P);

/// Corrects the `!irr_loop` weights and the `llvm.loop.estimated_trip_count`
/// properties that are there. Returns whether a weight changed.
bool refreshLoopHints(const FunctionProfile &P,
                      llvm::FunctionAnalysisManager &FAM);

} // namespace flowkeep

#endif
