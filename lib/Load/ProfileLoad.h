/// \file
/// opt -passes=profile-load -flowkeep-profile=app.fkprof
///
/// Gives the functions of a module complete counts, with `!prof`, entry counts
/// and a profile summary to match.

#ifndef FLOWKEEP_LIB_LOAD_PROFILELOAD_H
#define FLOWKEEP_LIB_LOAD_PROFILELOAD_H

#include "ProfileData/ProfileFile.h"
#include "flowkeep/Flow/SolverOptions.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"

namespace flowkeep {

using Warnings = std::vector<std::string>;

/// From a profile of any kind. Messages name the file. For a .profdata, \p M
/// may first be simplified as it was in the training build.
llvm::Expected<Warnings> loadProfile(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &MAM,
                                     const ProfileFile &File,
                                     const SolverOptions &Options,
                                     llvm::StringRef RemappingFile = "");

/// Fails if this sample profile is cut short, which LLVM's reader would miss.
llvm::Error checkSampleProfile(const ProfileFile &File);

llvm::Expected<Warnings> loadMeasured(llvm::Module &M,
                                      const ProfileIndex &Index,
                                      const SolverOptions &Options,
                                      llvm::StringRef RemappingFile = "");

/// Whether \p M is a whole program without a loop, such as a build's
/// configuration compiles to try a feature. No profile has anything to gain
/// there, and any warning may be taken for a failure.
bool isTrivialProgram(const llvm::Module &M);

struct BuildLoading {
  std::vector<ProfileSource> Sources;
  bool Late;
  SolverOptions Solver;
  std::string RemappingFile = {};
  /// Of this compile, such as `-O2`.
  std::string Level = {};
};

struct BuildWarnings {
  /// The code has changed since training. LLVM's loader would warn of it too.
  Warnings Stale;
  Warnings Others;
};

/// From the sum of .fkprof files: their first counts, or their late ones. It is
/// no error if they have none, or if those fit nothing in \p M.
llvm::Expected<BuildWarnings> loadForBuild(llvm::Module &M,
                                           const BuildLoading &How);

/// Weighs the headers of irreducible loops, and marks hot and cold functions
/// unless it is too \p Late for that.
void addProfileHints(llvm::Module &M, llvm::FunctionAnalysisManager &FAM,
                     bool Late);

/// From what \p M holds: stored counts, repaired if need be, or else `!prof`.
Warnings completeProfile(llvm::Module &M, const SolverOptions &Options);

} // namespace flowkeep

#endif
