/// \file
/// Puts counting and loading into a compiler's own pipeline, for `flowkeep cc`.
/// Both happen at one point, after the same passes, so the profile fits.

#ifndef FLOWKEEP_LIB_PLUGIN_BUILD_H
#define FLOWKEEP_LIB_PLUGIN_BUILD_H

#include "Instrument/ProfileGen.h"
#include "ProfileData/ProfileFile.h"
#include "Trace/IR/TraceGen.h"
#include "flowkeep/Flow/SolverOptions.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace flowkeep {

struct BuildOptions {
  std::optional<ProfileGenOptions> Generate;
  /// Profiles to add up and load.
  std::vector<ProfileSource> Use;
  SolverOptions Solver;
  std::string RemappingFile;
  /// The front end was told that LLVM would count, and LLVM is not to.
  bool SkipsStockCounters;
  /// If set, the compile writes the module there in place of loading, and ends.
  std::string PreparedPath;
};

/// Rewrites the source's path before anything records it. Each map is
/// `OLD=NEW`.
void registerPrefixMaps(llvm::PassBuilder &Builder,
                        const std::vector<std::string> &Maps);

/// Traces the IR once nothing is left to optimise.
void registerTracing(llvm::PassBuilder &Builder,
                     const TraceGenOptions &Options);

void registerBuild(llvm::PassBuilder &Builder, const BuildOptions &Options);

} // namespace flowkeep

#endif
