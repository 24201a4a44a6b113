/// \file
/// The folds of simplifycfg-pu. Each matches at one block, checks that it is
/// legal, calls the editor, and returns whether it did.

#ifndef FLOWKEEP_LIB_TRANSFORMS_SIMPLIFYCFG_FOLDS_H
#define FLOWKEEP_LIB_TRANSFORMS_SIMPLIFYCFG_FOLDS_H

#include "ProfileUpdate/Sites.h"
#include "flowkeep/ProfileUpdate/CFGEditor.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Transforms/Utils/SimplifyCFGOptions.h"

namespace flowkeep {

struct FoldContext {
  bool isLoopHeader(const llvm::BasicBlock &BB) const {
    return LoopHeaders.contains(BB.getNumber());
  }

  CFGEditor &Editor;
  const llvm::SimplifyCFGOptions &Options;
  const llvm::TargetTransformInfo &TTI;
  /// How many more times code may be duplicated. In an irreducible loop, such
  /// folds could otherwise peel for ever.
  size_t CopiesLeft;
  /// By block number, since blocks get deleted.
  llvm::DenseSet<unsigned> LoopHeaders;
};

/// The terminator of \p BB, if that is a conditional branch.
inline llvm::BranchInst *conditionalBranch(llvm::BasicBlock &BB) {
  auto *Branch = llvm::dyn_cast<llvm::BranchInst>(BB.getTerminator());
  return Branch && Branch->isConditional() ? Branch : nullptr;
}

/// Whether to enter \p BB is undefined behaviour.
bool isDeadEnd(const llvm::BasicBlock &BB);

/// Runs once for the function, before the others.
bool mergeReturns(llvm::Function &F, FoldContext &C);

bool removeUnreachable(llvm::BasicBlock &BB, FoldContext &C);
bool foldConstantTerminator(llvm::BasicBlock &BB, FoldContext &C);
bool mergeBlocks(llvm::BasicBlock &BB, FoldContext &C);
bool removeForwardingBlocks(llvm::BasicBlock &BB, FoldContext &C);
bool foldCompareChain(llvm::BasicBlock &BB, FoldContext &C);
bool pruneSwitchCases(llvm::BasicBlock &BB, FoldContext &C);
bool foldSwitchRange(llvm::BasicBlock &BB, FoldContext &C);
bool threadKnownCondition(llvm::BasicBlock &BB, FoldContext &C);
bool foldCommonDestination(llvm::BasicBlock &BB, FoldContext &C);
bool hoistIdenticalTerminators(llvm::BasicBlock &BB, FoldContext &C);
bool foldPhiToSelect(llvm::BasicBlock &BB, FoldContext &C);

} // namespace flowkeep

#endif
