/// \file
/// Lets the tracker work without leaving a trace, when it only watches.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_UNSEEN_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_UNSEEN_H

#include "llvm/IR/PassManager.h"

namespace flowkeep {

/// Analyses that no pass can find in its cache.
std::unique_ptr<llvm::FunctionAnalysisManager> makePrivateAnalyses();

/// The models leave their guesses as `!prof`. This takes them out again, and
/// forgets the private analyses, which nothing else would invalidate.
class Unseen {
public:
  Unseen(llvm::Function &F, llvm::FunctionAnalysisManager &Private);
  Unseen(const Unseen &) = delete;
  Unseen &operator=(const Unseen &) = delete;
  ~Unseen();

private:
  llvm::FunctionAnalysisManager &Private;
  std::vector<std::pair<llvm::Instruction *, llvm::MDNode *>> Weights;
};

} // namespace flowkeep

#endif
