/// \file
/// The four analysis managers, set up for LLVM's passes.

#ifndef FLOWKEEP_TOOLS_FLOWKEEP_ANALYSES_H
#define FLOWKEEP_TOOLS_FLOWKEEP_ANALYSES_H

#include "llvm/Analysis/CGSCCPassManager.h"
#include "llvm/Analysis/LoopAnalysisManager.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace flowkeep {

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
