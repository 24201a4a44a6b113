/// \file
/// Finds what a function was called in training. A remapping file may say so,
/// and some flags and passes add a suffix that does not last.

#ifndef FLOWKEEP_LIB_LOAD_RENAMING_H
#define FLOWKEEP_LIB_LOAD_RENAMING_H

#include "ProfileData/MeasuredProfile.h"
#include "ProfileData/ProfileIndex.h"

namespace llvm {
class Module;
} // namespace llvm

namespace flowkeep {

/// As readPartFor(), but it also finds functions that have been renamed.
/// \p RemappingFile may be empty.
llvm::Expected<MeasuredProfile> readRenamedPart(const llvm::Module &M,
                                                const ProfileIndex &Index,
                                                llvm::StringRef RemappingFile);

} // namespace flowkeep

#endif
