/// \file
/// What `show` and `diff` do when they are given profiles instead of a module.

#ifndef FLOWKEEP_TOOLS_FLOWKEEP_PROFILES_H
#define FLOWKEEP_TOOLS_FLOWKEEP_PROFILES_H

#include "Listing.h"
#include "ProfileData/MeasuredProfile.h"

namespace flowkeep {

/// Whether \p Path starts as a .fkprof does, or is named like one.
bool looksLikeProfile(llvm::StringRef Path);

/// The hot functions and blocks. As JSON, every count.
llvm::Error showProfile(const MeasuredProfile &Profile,
                        llvm::StringRef OnlyFunction, Top Limit, bool AsJSON);

llvm::Error showContexts(const RecordFile &File, llvm::StringRef OnlyFunction,
                         Top Limit, bool AsJSON);
llvm::Error showTrips(const RecordFile &File, llvm::StringRef OnlyFunction,
                      Top Limit, bool AsJSON);

void diffProfiles(const MeasuredProfile &A, const MeasuredProfile &B,
                  bool AsJSON);

} // namespace flowkeep

#endif
