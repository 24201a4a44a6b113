/// \file
/// The paths of a function whose CFG a pass has changed.
///
/// An old path says what each of its branches found. The new path is walked
/// from the same start, and each of its branches is decided by those facts. If
/// any is left open, the walk guesses, and all of the function's paths become
/// estimates. Nothing is walked until a pass asks for the paths.

#ifndef FLOWKEEP_LIB_PROFILE_FOLLOWEDPATHS_H
#define FLOWKEEP_LIB_PROFILE_FOLLOWEDPATHS_H

#include "Profile/Decisions.h"
#include "ProfileData/PathRecords.h"
#include "flowkeep/ProfileUpdate/PathAnalysis.h"

namespace flowkeep {

class FollowedPaths {
public:
  /// Made just before the pass runs.
  class Watcher {
  public:
    /// It does nothing unless \p F has paths.
    Watcher(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);
    /// After a pass that changed the function, and has yet to invalidate
    /// anything.
    void follow(llvm::PreservedAnalyses &Kept);

  private:
    llvm::Function &F;
    llvm::FunctionAnalysisManager &FAM;
    std::optional<DecisionRecorder> Before;
    PathProfile Old;
  };

  FollowedPaths(PathProfile Earlier, Decisions Before, Decisions After,
                const llvm::BitVector &MustStart);

  /// Does the walks, if they are not yet done.
  llvm::Error compute();

  PathNumbering Numbering;
  /// These are set by compute().
  std::vector<Path> ByNumber, ByCount;
  double Total = 0;

private:
  PathProfile Earlier;
  Decisions Before, After;
  bool HasOtherStarts;
  bool IsComputed = false;
};

} // namespace flowkeep

#endif
