/// \file
/// The loaders for each kind of profile, and what they share.

#ifndef FLOWKEEP_LIB_TRANSFORMS_LOAD_SOURCES_H
#define FLOWKEEP_LIB_TRANSFORMS_LOAD_SOURCES_H

#include "ProfileData/ProfileFile.h"
#include "Transforms/Load/ProfileLoad.h"
#include "flowkeep/ProfileUpdate/FunctionProfile.h"

namespace flowkeep {

/// Stores \p P, which is complete, as the counts that a function starts from.
void adoptProfile(const FunctionProfile &P);

/// \p Path only goes into messages.
llvm::Expected<Warnings> loadText(llvm::Module &M, const TextProfile &Profile,
                                  llvm::StringRef Path,
                                  const SolverOptions &Options);

/// Leaves the profile as `!prof`, and the CFG as it was.
llvm::Expected<Warnings> annotateFromIndexed(llvm::Module &M,
                                             llvm::ModuleAnalysisManager &MAM,
                                             const IndexedProfile &Profile);

} // namespace flowkeep

#endif
