/// \file
/// States what a change leaves known, and has the solver do the rest.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_FOLLOW_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_FOLLOW_H

#include "ProfileUpdate/Tracker/Change.h"
#include "llvm/IR/PassManager.h"

namespace flowkeep {

/// What is known of code that came from other functions.
struct Imported {
  llvm::SmallVector<std::pair<llvm::BasicBlock *, llvm::SmallVector<Count, 2>>,
                    0>
      Edges;
  /// Blocks with a call that may leak, or gain.
  llvm::SmallVector<llvm::BasicBlock *, 0> Leaking;
  llvm::SmallVector<llvm::BasicBlock *, 0> Gaining;
};

/// Brings \p P up to date. Returns false if what the change seems to keep
/// contradicts itself; \p P is then estimated from the anchors, or else from
/// the pass's own weights.
bool follow(const Change &C, const Imported &Inlined, FunctionProfile &P,
            llvm::FunctionAnalysisManager &FAM);

} // namespace flowkeep

#endif
