/// \file
/// Chooses what follows a pipeline that the plugin is loaded into.

#ifndef FLOWKEEP_LIB_PLUGIN_FOLLOWING_H
#define FLOWKEEP_LIB_PLUGIN_FOLLOWING_H

#include "ProfileData/ProfileFile.h"
#include "ProfileUpdate/Tracker/Pipeline.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace flowkeep {

enum class AuditMode : uint8_t { Off, Warn, Error, Strict };

struct FollowingOptions {
  bool Keep;
  bool VerifyEachPass;
  AuditMode Audit;
  /// For the profile that is made up if an audited module has none.
  std::optional<uint64_t> Seed;
  SolverOptions Solver;
  SolutionListener AfterSolving;
  /// Those that the plugin was given.
  std::vector<ProfileSource> Profiles;
};

void registerFollowing(llvm::PassBuilder &Builder,
                       const FollowingOptions &Options);

} // namespace flowkeep

#endif
