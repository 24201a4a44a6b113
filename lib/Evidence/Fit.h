/// \file
/// Brings the estimates of a function into line with the evidence.

#ifndef FLOWKEEP_LIB_EVIDENCE_FIT_H
#define FLOWKEEP_LIB_EVIDENCE_FIT_H

#include "Evidence/Evidence.h"

namespace flowkeep {

/// \p P is complete. Its exact counts and its entry count stay as they are.
void fitToEvidence(FunctionProfile &P, Evidence &Known);

/// For a branch that has come to be reached in only some of the ways that it
/// was: if the branch above it tells which, the paths say what it does then.
/// Returns whether it changed \p Ways, the origins of the branch that ends \p
/// BB.
bool narrowByPaths(const llvm::BasicBlock &BB, const BlockCounts &Counts,
                   Origins &Ways, Evidence &Known);

/// After inlining into the function, or of it.
void refineInlined(FunctionProfile &P, Evidence &Known);

} // namespace flowkeep

#endif
