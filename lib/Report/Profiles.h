/// \file
/// What `show` and `diff` do when they are given profiles instead of a module.

#ifndef FLOWKEEP_LIB_REPORT_PROFILES_H
#define FLOWKEEP_LIB_REPORT_PROFILES_H

#include "ProfileData/ProfileFile.h"
#include "Report/Listing.h"

namespace flowkeep {

/// The hot functions and blocks. As JSON, every count.
llvm::Error showProfile(llvm::raw_ostream &OS, const JoinedProfile &Profile,
                        llvm::StringRef OnlyFunction, Top Limit, bool AsJSON);

/// The hot functions of a .profdata. As JSON, every counter.
llvm::Error showIndexed(llvm::raw_ostream &OS,
                        std::vector<IndexedFunction> Functions,
                        llvm::StringRef OnlyFunction, Top Limit, bool AsJSON);
double totalOf(llvm::ArrayRef<IndexedFunction> Functions);

llvm::Error showContexts(llvm::raw_ostream &OS, const RecordFile &File,
                         llvm::StringRef OnlyFunction, Top Limit, bool AsJSON);
llvm::Error showTrips(llvm::raw_ostream &OS, const RecordFile &File,
                      llvm::StringRef OnlyFunction, Top Limit, bool AsJSON);

/// Each is a .fkprof or a .profdata. Returns their overlap, in percent.
llvm::Expected<double> diffProfiles(llvm::raw_ostream &OS, const ProfileFile &A,
                                    const ProfileFile &B, bool AsJSON);

} // namespace flowkeep

#endif
