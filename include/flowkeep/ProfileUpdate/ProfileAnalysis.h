/// \file
/// Hands a function's counts to any pass:
///
///     FunctionProfile &Profile = FAM.getResult<ProfileAnalysis>(F);
///     Count Taken = Profile.count(Edge{&BB, 0});

#ifndef FLOWKEEP_PROFILEUPDATE_PROFILEANALYSIS_H
#define FLOWKEEP_PROFILEUPDATE_PROFILEANALYSIS_H

#include "flowkeep/Flow/SolverOptions.h"
#include "flowkeep/ProfileUpdate/FunctionProfile.h"
#include "llvm/IR/PassManager.h"

namespace flowkeep {

/// Reads the stored counts, or imports `!prof` if there are none that still
/// hold. The result is balanced and has no unknown count, unless the function
/// has no profile at all. A pass that edits only through CFGEditor preserves
/// it.
class ProfileAnalysis : public llvm::AnalysisInfoMixin<ProfileAnalysis> {
public:
  using Result = FunctionProfile;

  explicit ProfileAnalysis(SolverOptions Options = {}) : Options(Options) {}
  Result run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM) const;

private:
  friend llvm::AnalysisInfoMixin<ProfileAnalysis>;
  static llvm::AnalysisKey Key;
  SolverOptions Options;
};

/// The range that a profile's exact counts allow for each of its other counts.
/// It is computed on construction, which may take many solver calls.
class ProfileBounds {
public:
  explicit ProfileBounds(const FunctionProfile &Profile,
                         const SolverOptions &Options = {});

  Bounds of(const llvm::BasicBlock &BB) const;
  Bounds of(Edge E) const;

private:
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> FirstArc;
  std::vector<Bounds> Ranges;
};

} // namespace flowkeep

#endif
