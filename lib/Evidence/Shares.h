/// \file
/// Decides what share of its original edges a branch stands for.

#ifndef FLOWKEEP_LIB_EVIDENCE_SHARES_H
#define FLOWKEEP_LIB_EVIDENCE_SHARES_H

#include "Evidence/Evidence.h"

namespace flowkeep {

/// For a branch that has come to be reached in only some of the ways that it
/// was: if the branch above it tells which, the paths say what it does then.
/// Returns whether it changed \p BySuccessor, the origins of the branch that
/// ends \p BB.
bool narrowByPaths(const llvm::BasicBlock &BB, const BlockCounts &Counts,
                   Origins &BySuccessor, Evidence &Known);

/// Demotes the exact origins whose evidence is not the exact count in \p P. A
/// tool that knows nothing of origins may have been at the function.
void confirmOrigins(const FunctionProfile &P, Evidence &Known);

/// Makes the origins of each branch stand for its present counts. After
/// inlining without contexts the tracker knows more, such as what a copy has
/// had pruned.
void adoptCounts(FunctionProfile &P, Evidence &Known);

} // namespace flowkeep

#endif
