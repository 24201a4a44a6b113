/// \file
/// The part of the tracker that moves counts from callees into the function
/// that has inlined them.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_INLINEDCALLS_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_INLINEDCALLS_H

#include "ProfileUpdate/Tracker/Tracked.h"

namespace flowkeep {

/// What one run of a pass has inlined into one caller, which may be nothing.
class ProfileTracker::InlinedCalls {
public:
  InlinedCalls(ProfileTracker &Tracker, Tracked &Caller,
               llvm::ArrayRef<InlineListener::Event> Events);

  /// For a caller that has no counts to follow.
  void settleUnfollowed();

  /// For one that has, these are called in turn.
  void findCopies(Change &C);
  void state(FlowConstraints &S) const;
  void settle();

private:
  bool isSteady(const Tracked &Callee) const;
  void settle(Tracked &Callee, const InlinedCallee &Body);

  ProfileTracker &Tracker;
  Tracked &Caller;
  /// By callee, the block of each call. One that has been deleted is null.
  llvm::MapVector<llvm::Function *, llvm::SmallVector<llvm::BasicBlock *, 2>>
      CallBlocks;
  llvm::SmallVector<std::pair<Tracked *, InlinedCallee>, 2> Bodies;
  /// No callee has been inlined into as well.
  bool TagsHold = true;
};

} // namespace flowkeep

#endif
