/// \file
/// The page for a whole .fkprof. It holds the profile as JSON, and
/// Assets/BuildPage.js draws what is asked for.

#ifndef FLOWKEEP_LIB_REPORT_BUILDPAGE_H
#define FLOWKEEP_LIB_REPORT_BUILDPAGE_H

#include "ProfileData/JoinedProfile.h"

namespace flowkeep {

struct BuildPageOptions {
  /// Every function that ran is listed. This many get their details too.
  unsigned MaxDetailed;
  /// In a drawing of a CFG.
  unsigned MaxBlocks;
  llvm::ArrayRef<std::string> SourceFolders;
};

llvm::Expected<std::string> writeBuildPage(llvm::StringRef Path,
                                           const JoinedProfile &Profile,
                                           const BuildPageOptions &Options);

} // namespace flowkeep

#endif
