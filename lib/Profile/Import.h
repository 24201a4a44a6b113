/// \file
/// Makes a complete profile from whatever a function's IR holds.

#ifndef FLOWKEEP_LIB_PROFILE_IMPORT_H
#define FLOWKEEP_LIB_PROFILE_IMPORT_H

#include "flowkeep/Flow/SolverOptions.h"
#include "flowkeep/ProfileUpdate/FunctionProfile.h"
#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace flowkeep {

/// From `!prof`. Weights are taken as counts where they balance with the entry
/// count, and as probabilities elsewhere. Without an entry count there is no
/// profile.
FunctionProfile importWeights(llvm::Function &F, const SolverOptions &Options);

/// What the probabilities of `!prof` make of \p Calls calls. Nothing is read as
/// a count.
FunctionProfile estimateFromWeights(llvm::Function &F, Count Calls,
                                    const SolverOptions &Options);

/// Whether any branch of \p F has weights that give probabilities.
bool hasBranchWeights(const llvm::Function &F);

/// Whether a profile file has been loaded into \p M. LLVM's loaders round,
/// rescale and derive counts that no run had, and leave no sign of which ones.
bool hasLoadedProfile(const llvm::Module &M);

/// When weights that balance are taken for exact counts.
enum class WeightTrust : uint8_t {
  /// Not in a module into which LLVM has loaded a profile file.
  UnlessLoaded,
  /// For judging what a pass does to them, whether or not they are true.
  Always,
};

struct RecoveredProfile {
  FunctionProfile Profile;
  /// Whether the IR already holds just these counts.
  bool IsStored = false;
  /// What was wrong with the stored counts.
  std::vector<std::string> Warnings;
};

/// The stored counts, repaired if they do not balance; or `!prof`, if there are
/// none. If a tool that knows nothing of them has been at the function, the
/// result comes from `!prof` and is only estimated.
RecoveredProfile recoverProfile(llvm::Function &F, const SolverOptions &Options,
                                WeightTrust Trust = WeightTrust::UnlessLoaded);

} // namespace flowkeep

#endif
