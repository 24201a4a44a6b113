/// \file
/// Puts the tracker around every pass of a pipeline.

#ifndef FLOWKEEP_LIB_PLUGIN_KEEP_H
#define FLOWKEEP_LIB_PLUGIN_KEEP_H

#include "flowkeep/Flow/SolverOptions.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace flowkeep {

/// Does nothing to a module until that has a profile.
void keepProfile(llvm::PassBuilder &Builder, SolverOptions Options,
                 bool VerifyEachPass);

} // namespace flowkeep

#endif
