/// \file
/// opt -passes='profile-load,simplifycfg-pu'
///
/// Simplifies the CFG with folds that go through CFGEditor, so the counts stay
/// true. No fold deletes or speculates a call, so those of callees do too. Then
/// LLVM's SimplifyCFG does the long tail of rarer folds, under the tracker.

#ifndef FLOWKEEP_LIB_TRANSFORMS_SIMPLIFYCFG_SIMPLIFYCFG_H
#define FLOWKEEP_LIB_TRANSFORMS_SIMPLIFYCFG_SIMPLIFYCFG_H

#include "flowkeep/ProfileUpdate/CFGEditor.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Transforms/Utils/SimplifyCFGOptions.h"

namespace flowkeep {

struct ProfileSimplifyCFGOptions : llvm::SimplifyCFGOptions {
  /// Whether LLVM's SimplifyCFG runs after the folds.
  bool LongTail = true;
};

class ProfileSimplifyCFGPass
    : public llvm::PassInfoMixin<ProfileSimplifyCFGPass> {
public:
  /// Is told of counts that contradicted each other.
  using Reporter = void (*)(llvm::LLVMContext &, llvm::ArrayRef<std::string>);

  ProfileSimplifyCFGPass(const ProfileSimplifyCFGOptions &Options,
                         EditorOptions Editing, Reporter Warn)
      : Options(Options), Editing(std::move(Editing)), Warn(Warn) {}
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &FAM) const;

private:
  ProfileSimplifyCFGOptions Options;
  EditorOptions Editing;
  Reporter Warn;
};

} // namespace flowkeep

#endif
