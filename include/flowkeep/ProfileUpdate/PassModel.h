/// \file
/// Lets an outside pass tell the tracker what it does to a profile.
///
/// The tracker follows any pass, and estimates what it cannot prove. A model
/// makes more of that exact, without touching the pass:
///
///     static PassModelRegistry::Add<MyModel> X("MyPass", "What it does");
///
/// The first argument is the pass's `name()`. docs/tracker.md has an example.

#ifndef FLOWKEEP_PROFILEUPDATE_PASSMODEL_H
#define FLOWKEEP_PROFILEUPDATE_PASSMODEL_H

#include "flowkeep/Flow/FlowConstraints.h"
#include "llvm/ADT/BitmaskEnum.h"
#include "llvm/Support/Registry.h"

namespace llvm {
class BasicBlock;
class Function;
} // namespace llvm

namespace flowkeep {

LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

/// What holds for every run of a pass.
enum PassTrait : uint16_t {
  NoTraits = 0,
  /// If it replaces a branch's condition but keeps the successors, the branch
  /// decides as before. Nor does it duplicate a store without its metadata.
  KeepsMeaning = 1 << 0,
  /// It moves a store only along with its block, or drops the store's metadata.
  KeepsStores = 1 << 1,
  /// It removes a call with side effects only as dead code, or by merging it.
  KeepsCalls = 1 << 2,
  /// It adds blocks and phis, but runs no code more or less often.
  OnlySplits = 1 << 3,
  /// It threads edges around a branch, and leaves that branch's weights alone.
  ThreadsBlindly = 1 << 4,
  /// It does nothing but inline, and emits the inliner's remarks.
  Inlines = 1 << 5,
  SplitsCoroutines = 1 << 6,
  Vectorises = 1 << 7,
  Unrolls = 1 << 8,
  /// It is a pipeline of loop passes, which is followed as one.
  RunsLoopPasses = 1 << 9,
  LLVM_MARK_AS_BITMASK_ENUM(RunsLoopPasses)
};

/// A function that a pass has just changed.
class PassChange {
public:
  virtual ~PassChange() = default;

  virtual llvm::Function &function() const = 0;
  /// Whether the pass made \p BB.
  virtual bool isNew(const llvm::BasicBlock &BB) const = 0;
  /// Whether the terminator of \p BB is neither an old one nor a clone of one.
  /// Only conditional ones can be told apart.
  virtual bool hasNewTerminator(const llvm::BasicBlock &BB) const = 0;
  /// By successor, the counts of the branch or switch that \p BB ended in
  /// before the pass. Empty if it ended in none, or is new.
  virtual llvm::ArrayRef<Count> oldCounts(const llvm::BasicBlock &BB) const = 0;
};

/// A model only states things, and never writes IR. It names a block by
/// `getNumber()`.
class PassModel {
public:
  virtual ~PassModel() = default;

  virtual PassTrait traits() const { return NoTraits; }
  /// States counts. It is called again whenever more is known, so it may build
  /// on `FlowConstraints::known()`.
  virtual void derive(const PassChange &, FlowConstraints &) const {}
  /// States priors and targets, once, if counts remain to be estimated.
  virtual void suggest(const PassChange &, FlowConstraints &) const {}
};

using PassModelRegistry = llvm::Registry<PassModel>;

} // namespace flowkeep

extern template class llvm::Registry<flowkeep::PassModel>;

#endif
