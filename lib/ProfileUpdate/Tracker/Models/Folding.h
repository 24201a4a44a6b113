/// \file
/// The inlined copies of a branch add up to the original, wherever they are.
///
/// Each copy starts with a fair share of both successors. If one is then
/// folded, it has taken more than its share of one successor, and the other
/// copies must take less. What they owe is collected here, and settled after
/// inlining.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_FOLDING_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_FOLDING_H

#include "ProfileUpdate/Tracker/Models/Models.h"

namespace flowkeep {

/// By block number: the original of the branch that ends it.
using Originals = std::vector<OriginalBranch>;

class FoldedCopies {
public:
  /// Makes an original of each branch in \p Body that ran and has none.
  void adopt(Snapshot &Body, Originals &Own);
  /// The originals of the branches after \p C.
  static Originals carry(const Change &C, const FunctionProfile &Now);

  using CopiesFn = llvm::function_ref<llvm::ArrayRef<llvm::Instruction *>(
      unsigned SiteIndex)>;
  /// \p Old was called \p Calls times, as \p NumBodies copies that are now in
  /// \p Now. Notes where its folded branches went.
  void noteFolds(const Snapshot &Old, Count Calls, size_t NumBodies,
                 CopiesFn CopiesOf, const FunctionProfile &Now);
  /// Runs \p Refit, which may settle some of what \p P owes.
  void noteRefit(const FunctionProfile &P, const Originals &Own,
                 llvm::function_ref<void()> Refit);

  /// To settle, each function is first counted and then corrected.
  void count(const FunctionProfile &P, const Originals &Own);
  /// The branches of \p P whose probabilities should change.
  std::vector<std::pair<BlockId, llvm::SmallVector<Measured, 2>>>
  corrections(const FunctionProfile &P, const Originals &Own) const;
  void clear() { Balance.clear(); }

private:
  CopyBalance Balance;
};

} // namespace flowkeep

#endif
