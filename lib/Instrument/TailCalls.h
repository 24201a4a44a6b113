/// \file
/// A probe between a call and the return would turn a tail call into one that
/// takes stack, and a deep recursion into a crash. If the call is sure to
/// return, such probes count the same when they run before it.

#ifndef FLOWKEEP_LIB_INSTRUMENT_TAILCALLS_H
#define FLOWKEEP_LIB_INSTRUMENT_TAILCALLS_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class CallInst;
class Function;
} // namespace llvm

namespace flowkeep {

/// Returns the calls of \p F that are followed by no more than a little
/// arithmetic and the return. \p F must have no probes yet.
llvm::SmallVector<llvm::CallInst *, 0> findTailCalls(llvm::Function &F);

/// Gives \p Call a return of its own, and runs the probes on the way there
/// before the call.
void hoistProbesAbove(llvm::CallInst &Call);

} // namespace flowkeep

#endif
