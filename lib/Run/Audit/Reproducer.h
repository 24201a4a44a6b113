/// \file
/// Writes findings as small modules that are ready for a bug report.

#ifndef FLOWKEEP_LIB_RUN_AUDIT_REPRODUCER_H
#define FLOWKEEP_LIB_RUN_AUDIT_REPRODUCER_H

#include "Audit/PassBlame.h"
#include "Run/Audit/Pipeline.h"
#include "Run/Process.h"

namespace flowkeep {

struct ReproducerOptions {
  std::string Folder;
  /// For llvm-reduce, on each finding. Zero leaves them unshrunk.
  unsigned Seconds;
  /// What opt and audit need besides the pipeline: plugins and LLVM's options.
  std::vector<std::string> Flags;
};

/// Runs \p Passes again on \p Input, to find the IR before each finding's pass.
/// \p Findings come with their ranks. Returns the files.
llvm::Expected<std::vector<std::string>>
writeReproducers(llvm::Module &Input, const Pipeline &Passes,
                 llvm::ArrayRef<std::pair<unsigned, const Finding *>> Findings,
                 const ReproducerOptions &Options, Scratch &Files);

/// What a reproducer must keep showing while it is shrunk, the same kind of
/// fault, by the same pass, at the same place.
std::string signatureOf(const Finding &F);

} // namespace flowkeep

#endif
