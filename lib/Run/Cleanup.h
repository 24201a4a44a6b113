/// \file
/// Sees to it that no process or scratch folder outlives the command, whether
/// that ends by itself or is interrupted.

#ifndef FLOWKEEP_LIB_RUN_CLEANUP_H
#define FLOWKEEP_LIB_RUN_CLEANUP_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

namespace flowkeep {

/// \p Make returns the folder's path, or an empty string.
void makeWatchedFolder(llvm::function_ref<std::string()> Make);
void removeWatchedFolder(llvm::StringRef Path);

/// \p Start returns the id of the process, or zero.
void startWatchedChild(llvm::function_ref<int()> Start);
/// For a child that has been waited for. After an interrupt it never returns,
/// so the child's end is not taken for a failure.
void forgetChild(int Id);

/// Whether a process that a child started has outlived its parent and still
/// runs.
bool hasOrphans();
void killOrphans();

} // namespace flowkeep

#endif
