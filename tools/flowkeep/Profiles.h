/// \file
/// What `show` and `diff` do when they are given profiles instead of a module.

#ifndef FLOWKEEP_TOOLS_FLOWKEEP_PROFILES_H
#define FLOWKEEP_TOOLS_FLOWKEEP_PROFILES_H

#include "Listing.h"
#include "ProfileData/ProfileFile.h"

namespace flowkeep {

/// The hot functions and blocks. As JSON, every count.
llvm::Error showProfile(const MeasuredProfile &Profile,
                        llvm::StringRef OnlyFunction, Top Limit, bool AsJSON);

/// The hot functions of a .profdata. As JSON, every counter.
llvm::Error showIndexed(std::vector<IndexedFunction> Functions,
                        llvm::StringRef OnlyFunction, Top Limit, bool AsJSON);
double totalOf(llvm::ArrayRef<IndexedFunction> Functions);

llvm::Error showContexts(const RecordFile &File, llvm::StringRef OnlyFunction,
                         Top Limit, bool AsJSON);
llvm::Error showTrips(const RecordFile &File, llvm::StringRef OnlyFunction,
                      Top Limit, bool AsJSON);

/// Each is a .fkprof or a .profdata.
llvm::Error diffProfiles(const ProfileFile &A, const ProfileFile &B,
                         bool AsJSON);

} // namespace flowkeep

#endif
