/// \file
/// opt -passes='profile-load,simplifycfg-pu'
///
/// A drop-in for `simplifycfg` that keeps the profile true. LLVM's own pass
/// makes every fold, so the IR is the same, and the tracker works out the
/// counts of what it made.

#ifndef FLOWKEEP_LIB_TRANSFORMS_SIMPLIFYCFG_H
#define FLOWKEEP_LIB_TRANSFORMS_SIMPLIFYCFG_H

#include "ProfileUpdate/Tracker/Pipeline.h"
#include "flowkeep/ProfileUpdate/CFGEditor.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

namespace flowkeep {

class ProfileSimplifyCFGPass
    : public llvm::PassInfoMixin<ProfileSimplifyCFGPass> {
public:
  ProfileSimplifyCFGPass(const llvm::SimplifyCFGOptions &Options,
                         EditorOptions Editing, SolutionListener AfterSolving)
      : Stock(Options), Editing(std::move(Editing)),
        AfterSolving(std::move(AfterSolving)) {}
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &FAM);

private:
  llvm::PreservedAnalyses simplify(llvm::Function &F,
                                   llvm::FunctionAnalysisManager &FAM);
  llvm::PreservedAnalyses keepCounts(FunctionProfile P,
                                     llvm::FunctionAnalysisManager &FAM);
  llvm::PreservedAnalyses keepProbabilities(FunctionProfile MadeUp,
                                            llvm::FunctionAnalysisManager &FAM);

  llvm::SimplifyCFGPass Stock;
  EditorOptions Editing;
  SolutionListener AfterSolving;
};

} // namespace flowkeep

#endif
