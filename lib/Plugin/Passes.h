/// \file
/// The passes that only call a library and report what it returns.

#ifndef FLOWKEEP_LIB_PLUGIN_PASSES_H
#define FLOWKEEP_LIB_PLUGIN_PASSES_H

#include "Instrument/ProfileGen.h"
#include "Load/ProfileLoad.h"
#include "ProfileData/ProfileFile.h"
#include "Trace/IR/TraceGen.h"
#include "flowkeep/Flow/SolverOptions.h"
#include "llvm/IR/PassManager.h"

namespace flowkeep {

/// These also run on `optnone` functions.
template <typename PassT> struct RequiredPass : llvm::PassInfoMixin<PassT> {
  static bool isRequired() { return true; }
};

struct ProfileGenPass : RequiredPass<ProfileGenPass> {
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &MAM) const;
  ProfileGenOptions Options;
};

struct TraceGenPass : RequiredPass<TraceGenPass> {
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &MAM) const;
  TraceGenOptions Options;
};

/// Without a source, this is profile-repair.
struct ProfileLoadPass : RequiredPass<ProfileLoadPass> {
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &MAM) const;
  std::optional<ProfileSource> Source;
  SolverOptions Solver;
};

/// What `flowkeep cc --use` runs.
struct ProfileUsePass : RequiredPass<ProfileUsePass> {
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &MAM) const;
  BuildLoading How;
};

/// At a ThinLTO link, other modules may inline the functions of this one, and
/// take calls from them unseen. This makes their counts estimates.
struct DemoteExportedPass : RequiredPass<DemoteExportedPass> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &MAM);
};

/// Another module that has the body of an inline function may inline its own
/// calls of it. This makes estimates of the counts of those that are not called
/// from this module alone.
struct DemoteSharedPass : RequiredPass<DemoteSharedPass> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &MAM);
};

struct ProfileVerifyPass : RequiredPass<ProfileVerifyPass> {
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &MAM) const;
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &FAM) const;
  bool OnlyWarn = false;
};

struct ProfilePrinterPass : RequiredPass<ProfilePrinterPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &FAM) const;
};

struct PathPrinterPass : RequiredPass<PathPrinterPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &FAM);
};

/// The editor's checking mode: fails the run at the first edit that leaves the
/// IR or its counts inconsistent.
void verifyAfterEdit(llvm::Function &F, llvm::StringRef Edit,
                     llvm::ArrayRef<std::string> Conflicts);

} // namespace flowkeep

#endif
