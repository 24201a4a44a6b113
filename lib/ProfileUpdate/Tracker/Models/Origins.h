/// \file
/// Carries origins through a pass, so that the evidence still applies after it.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_ORIGINS_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_ORIGINS_H

#include "Evidence/Evidence.h"
#include "ProfileUpdate/Tracker/Change.h"
#include <deque>

namespace flowkeep {

/// The origin of one edge of an old branch, or none. It is never exact.
Origin originOf(const OldBranch &Was, unsigned Successor);

/// \p P has been followed. \p Refit is called if the evidence now says
/// more than the tracker did.
void carryOrigins(const Change &C, FunctionProfile &P,
                  llvm::function_ref<void()> Refit);

/// Extends the origins of each body as it is inlined. Only then can the copies
/// of one callee be told apart.
class InlinedOrigins {
public:
  InlinedOrigins(llvm::Function &Caller, const Snapshot &Before,
                 const TagPool &Tags, Evidence &Known);
  InlinedOrigins(const InlinedOrigins &) = delete;
  InlinedOrigins &operator=(const InlinedOrigins &) = delete;

  /// A call in \p Block has just been inlined. \p Callee may be null.
  void extend(llvm::BasicBlock &Block, const Snapshot *Callee,
              const TagPool &CalleeTags, InlineContext CalleeBody);

  /// How often the inlined calls of \p Callee ran, by the evidence.
  Count callsOf(InlineContext Callee) const {
    return Taken.lookup(Callee.node());
  }

private:
  /// The inliner erases a call just before it tells of it.
  struct WatchedCall final : llvm::CallbackVH {
    WatchedCall(llvm::Instruction &Call, InlinedOrigins &Owner, Count Runs);
    void deleted() override;

    InlinedOrigins &Owner;
    Origin From;
    Count Runs;
  };

  llvm::Function &Caller;
  Evidence &Known;
  std::deque<WatchedCall> Calls;
  const WatchedCall *LastErased = nullptr;
  unsigned FirstNewBlock;
  llvm::DenseMap<const llvm::MDNode *, Count> Taken;
};

} // namespace flowkeep

#endif
