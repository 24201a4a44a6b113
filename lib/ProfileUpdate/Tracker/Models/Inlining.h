/// \file
/// An inlined body runs as often as its call did, and that much leaves the
/// callee.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_INLINING_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_INLINING_H

#include "ProfileUpdate/Tracker/Models/Models.h"
#include "llvm/ADT/MapVector.h"

namespace flowkeep {

/// While it lives, the inliner's remarks tell it of each call that is inlined.
/// Nothing else in LLVM does, for calls that are themselves new.
class InlineListener {
public:
  /// It is called at once, with the callee and the call's block.
  using Observer = std::function<void(llvm::Function *, llvm::BasicBlock &)>;
  InlineListener(llvm::Module &M, Observer Tell);
  InlineListener(const InlineListener &) = delete;
  InlineListener &operator=(const InlineListener &) = delete;
  ~InlineListener();

  struct Event {
    llvm::WeakVH Callee;
    llvm::WeakVH Block;
  };
  /// By caller, in the order that the inliner came to them.
  llvm::MapVector<const llvm::Function *, llvm::SmallVector<Event, 2>> Events;

private:
  struct Handler;
  llvm::LLVMContext &Ctx;
  Observer Tell;
  Handler *Installed;
};

/// All the calls of one callee that were inlined into one caller.
class InlinedCallee {
public:
  /// \p Body is the callee as the inliner saw it, and \p Owner owns its tags.
  InlinedCallee(const Change &Caller, const llvm::Function &Callee,
                const Snapshot &Body, unsigned Owner,
                llvm::ArrayRef<llvm::BasicBlock *> CallBlocks);

  /// Before the caller is solved.
  void state(FlowConstraints &S) const;
  /// After it is: how often the calls ran.
  Count calls(const FunctionProfile &Caller) const;
  size_t numCalls() const { return CallBlocks.size(); }
  llvm::ArrayRef<llvm::Instruction *> copiesOf(unsigned SiteIndex) const {
    return Copies[SiteIndex];
  }
  /// Whether some of the body that ran is missing from a copy.
  bool isPruned() const;
  /// States what the copies in \p Caller have left to the callee, which is
  /// still as the snapshot saw it.
  void stateRemainder(const FunctionProfile &Caller, bool CallsWereInlined,
                      FlowConstraints &S) const;

private:
  const Snapshot &Body;
  llvm::SmallVector<llvm::BasicBlock *, 2> CallBlocks;
  /// Unknown if some of the calls were themselves new.
  Count Calls = Count::zero();
  /// The body's landing pads have got the clauses of the caller's, and so are
  /// entered by exceptions that used to pass them by.
  bool LandsMore = false;
  /// A call that becomes an invoke loses its tag. These are the kinds of such.
  llvm::SmallDenseSet<uint64_t, 4> Untagged;
  /// By the callee's site.
  std::vector<llvm::TinyPtrVector<llvm::Instruction *>> Copies;
};

/// Takes \p Calls out of a function that has yet to be followed through its own
/// inlining, which may have come before or after. Nothing stays exact.
void keepRemainder(Snapshot &Callee, Count Calls);

} // namespace flowkeep

#endif
