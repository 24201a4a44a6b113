/// \file
/// Brings a front end's IR to the point where clang instruments it.
///
/// With `-fprofile-generate`, clang simplifies the IR and inlines small
/// functions before it adds counters. A .profdata fits the IR only there.

#ifndef FLOWKEEP_LIB_LOAD_PREPARE_H
#define FLOWKEEP_LIB_LOAD_PREPARE_H

#include "ProfileData/BuildRecords.h"
#include "llvm/Passes/OptimizationLevel.h"
#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace flowkeep {

struct TrainingBuild {
  /// As clang's options.
  std::string describe() const;

  llvm::OptimizationLevel Level;
  bool UsesLTO;
};

/// The builds that may have trained \p M and that differ before
/// instrumentation, the likeliest first.
std::vector<TrainingBuild> possibleBuilds(const llvm::Module &M);

/// Runs the passes that come before instrumentation in \p Build. The caller's
/// analyses of \p M are not updated.
void prepareAs(llvm::Module &M, TrainingBuild Build);

/// Keeps \p How in the module, for when it is written out and read again.
void notePreparation(llvm::Module &M, const Preparation &How);
Preparation preparationOf(const llvm::Module &M);

} // namespace flowkeep

#endif
