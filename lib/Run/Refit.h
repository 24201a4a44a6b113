/// \file
/// Lays a profile of any kind over the code, and takes the counts off again
/// with all that a .fkprof knows of that code.

#ifndef FLOWKEEP_LIB_RUN_REFIT_H
#define FLOWKEEP_LIB_RUN_REFIT_H

#include "ProfileData/Portable.h"
#include "ProfileData/ProfileFile.h"
#include "Run/Compile/Sources.h"

namespace flowkeep {

/// It prints a warning for each module that the profile does not fit.
llvm::Expected<PortableProfile> refitProfile(const ProfileFile &File,
                                             const SourceOptions &Sources);

/// Returns the counts of the module in \p File, as a .fkprof.
llvm::Expected<ProfileFile> takeProfileOf(const ProfileFile &File);

/// The error for a remapping file beside a profile that is not a .fkprof.
llvm::Error cannotRemap(const ProfileFile &File);

} // namespace flowkeep

#endif
