/// \file
/// What the tracker holds for one function.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_TRACKED_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_TRACKED_H

#include "Profile/Network.h"
#include "ProfileUpdate/Tracker/Models/Origins.h"
#include "ProfileUpdate/Tracker/ProfileTracker.h"

namespace flowkeep {

struct ProfileTracker::Tracked {
  enum ModeT : uint8_t {
    Unprofiled,
    /// Whatever is done to it, every count is zero. If `MayHaveRun`, those
    /// zeros are estimates.
    NeverRan,
    Followed,
  };

  Tracked(llvm::Function &F, unsigned Number)
      : Handle(&F), P(F), Tags(F.getContext(), Number) {}

  /// Null once the function is deleted, or has lost its body.
  llvm::Function *function() const {
    auto *F = llvm::cast_or_null<llvm::Function>(Handle);
    return F && !F->isDeclaration() ? F : nullptr;
  }

  llvm::WeakVH Handle;
  std::string Name;
  FunctionProfile P;
  TagPool Tags;
  Snapshot Before;
  Originals Branches;
  /// While the inliner runs, if there is evidence.
  std::unique_ptr<InlinedOrigins> Inlining;
  /// Its calls from other functions of the module, from itself, and the rest.
  double DirectCalls = 0;
  double RecursiveCalls = 0;
  std::optional<double> OtherCalls;
  /// The entry count in the IR, before the pass that is running.
  uint64_t StatedCalls = 0;
  /// How many uses it had then, unless that pass keeps calls.
  unsigned NumUses = 0;
  ModeT Mode = Unprofiled;
  bool MayHaveRun = false;
  bool IsLocal = false;
  /// Its body is here only to be inlined.
  bool IsBorrowed = false;
  /// `Before` describes the function and its counts as they are.
  bool IsRemembered = false;
  bool IsTagged = false;
  bool IsUnstored = false;
  bool IsDemoted = false;
  bool WasInlined = false;
  /// It was inlined into an inline function, whose counts include those of the
  /// copies in other modules. Those may still call it.
  bool MayKeepCalls = false;
  bool IsTouched = false;
  /// The running pass may have changed it, and it has not been updated yet.
  bool IsPending = false;
};

} // namespace flowkeep

#endif
