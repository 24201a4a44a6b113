#include "Analyses.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace flowkeep {

static void registerAll(PassBuilder &Builder, Analyses &All) {
  Builder.registerModuleAnalyses(All.OfModules);
  Builder.registerCGSCCAnalyses(All.OfComponents);
  Builder.registerFunctionAnalyses(All.OfFunctions);
  Builder.registerLoopAnalyses(All.OfLoops);
  Builder.crossRegisterProxies(All.OfLoops, All.OfFunctions, All.OfComponents,
                               All.OfModules);
}

Analyses::Analyses() {
  PassBuilder Builder;
  registerAll(Builder, *this);
}

Analyses::Analyses(PassBuilder &Builder) { registerAll(Builder, *this); }

} // namespace flowkeep
