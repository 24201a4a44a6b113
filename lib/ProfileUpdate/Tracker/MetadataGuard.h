/// \file
/// Lets the tracker work without leaving a trace, when it only watches.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_METADATAGUARD_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_METADATAGUARD_H

#include "llvm/IR/PassManager.h"

namespace flowkeep {

/// Analyses that no pass can find in its cache.
std::unique_ptr<llvm::FunctionAnalysisManager> makePrivateAnalyses();

/// The models leave their guesses as `!prof`. This takes them out again, and
/// forgets the private analyses, which nothing else would invalidate.
class MetadataGuard {
public:
  MetadataGuard(llvm::Function &F, llvm::FunctionAnalysisManager &Private);
  MetadataGuard(const MetadataGuard &) = delete;
  MetadataGuard &operator=(const MetadataGuard &) = delete;
  ~MetadataGuard();

private:
  llvm::FunctionAnalysisManager &Private;
  std::vector<std::pair<llvm::Instruction *, llvm::MDNode *>> Weights;
};

} // namespace flowkeep

#endif
