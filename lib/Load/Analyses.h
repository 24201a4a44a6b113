/// \file
/// What it takes to run LLVM's passes outside opt.

#ifndef FLOWKEEP_LIB_LOAD_ANALYSES_H
#define FLOWKEEP_LIB_LOAD_ANALYSES_H

#include "llvm/Analysis/CGSCCPassManager.h"
#include "llvm/Analysis/LoopAnalysisManager.h"

namespace llvm {
class PassBuilder;
class TargetMachine;
} // namespace llvm

namespace flowkeep {

/// Null for a module without a target that LLVM knows.
std::unique_ptr<llvm::TargetMachine> targetOf(const llvm::Module &M);

struct Analyses {
  /// With no target.
  Analyses();
  explicit Analyses(llvm::PassBuilder &Builder);

  llvm::LoopAnalysisManager OfLoops;
  llvm::FunctionAnalysisManager OfFunctions;
  llvm::CGSCCAnalysisManager OfComponents;
  llvm::ModuleAnalysisManager OfModules;
};

} // namespace flowkeep

#endif
