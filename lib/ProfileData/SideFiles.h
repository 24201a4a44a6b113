/// \file
/// Counts that are not yet in a .fkprof lie in side files beside it: those of
/// programs that are running, were killed, or could not write to it.

#ifndef FLOWKEEP_LIB_PROFILEDATA_SIDEFILES_H
#define FLOWKEEP_LIB_PROFILEDATA_SIDEFILES_H

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace flowkeep {

/// Lists each folder once, however many profiles are in it.
class SideFileFinder {
public:
  bool hasSideFiles(llvm::StringRef Profile);

private:
  /// By folder, the names of the profiles that have some.
  llvm::StringMap<llvm::StringSet<>> Owners;
};

/// If \p Path is named as a side file or an unfinished profile is, returns the
/// path of its profile.
std::optional<llvm::StringRef> ownerOfSideFile(llvm::StringRef Path);

/// Returns a .fkprof with the counts of \p Profile and of its side files.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readWithSideFiles(llvm::StringRef Profile);

/// Has \p Write replace \p Profile, and removes the side files of the old one.
/// It refuses if a program still counts in any.
llvm::Error replaceWithSideFiles(llvm::StringRef Profile,
                                 llvm::function_ref<llvm::Error()> Write);

} // namespace flowkeep

#endif
