/// \file
/// How well a .profdata fits a module, and which preparation makes it fit best.

#ifndef FLOWKEEP_LIB_LOAD_FIT_H
#define FLOWKEEP_LIB_LOAD_FIT_H

#include "Load/Prepare.h"
#include "Load/Stock/Counters.h"

namespace flowkeep {

struct ModuleFit {
  explicit ModuleFit(llvm::ArrayRef<FunctionCounters> All);

  /// Whether all fit, and that cannot be chance.
  bool isConvincing() const {
    return NumBranching && Different.empty() && Absent.empty();
  }

  unsigned NumFitting = 0;
  /// All functions without branches have one hash, so only these say much.
  unsigned NumBranching = 0;
  /// The functions that the profile has with another CFG.
  std::vector<std::string> Different;
  /// Those that it lacks, unless the linker may have dropped them as copies.
  std::vector<std::string> Absent;
};

/// Whether \p M still keeps variables in memory, as a front end leaves them.
bool isFromFrontEnd(const llvm::Module &M);
/// Whether \p M shows the work of passes that come after instrumentation.
bool isOptimised(const llvm::Module &M);

/// Tries each build on a copy of \p M. Returns nothing if \p M is best as it
/// is.
std::optional<TrainingBuild> chooseBuild(const llvm::Module &M,
                                         const IndexedProfile &Profile);

} // namespace flowkeep

#endif
